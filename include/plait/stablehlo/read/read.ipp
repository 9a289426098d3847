// The top level of a text: modules, functions, aliases and resources.
#pragma once

#include <algorithm>
#include <utility>

#include <plait/stablehlo/read/body.hpp>
#include <plait/stablehlo/read/read.hpp>

namespace plait::detail::hlo {
namespace reading {

inline Dictionary read_dictionary(Reader& in) {
  const Position position = in.position();
  NamedAttributes entries;
  read_entries(in, entries);
  return {std::move(entries), position};
}

/// What follows `func.func`.
inline void read_pretty_function(Reader& in, Func& function) {
  function.is_public = !in.accept("private") && !in.accept("nested");
  if (function.is_public) in.accept("public");
  function.name = in.symbol();

  std::vector<Argument> arguments;
  in.expect("(");
  const bool has_names = in.peek() == '%';
  in.each_until(")", [&] {
    if (has_names) arguments.push_back(read_argument(in));
    function.argument_types.push_back(has_names ? arguments.back().type : read_type(in));
    function.argument_attributes.push_back(read_dictionary(in));
    skip_location(in);
  });
  if (in.accept("->")) {
    if (in.accept("(")) {
      in.each_until(")", [&] {
        function.result_types.push_back(read_type(in));
        function.result_attributes.push_back(read_dictionary(in));
      });
    } else {
      function.result_types = {read_type(in)};
    }
  }
  if (in.accept("attributes")) function.attributes = read_dictionary(in);
  if (!in.sees("{") || in.sees("{-#")) return;
  const Position at_body = in.position();
  function.body = Body(in, function).read_region(arguments);
  if (function.is_declaration()) fail_at(at_body, {"expected a body that ends with a return, found an empty one"});
}

/// What follows `"func.func"`.
inline void read_generic_function(Reader& in, Func& function) {
  Body body(in, function);
  Draft draft(body);
  draft.read_generic();
  if (draft.op.regions.size() != 1)
    fail_at(function.position, {"expected one region, found ", draft.op.regions.size()});
  function.body = std::move(draft.op.regions.front());

  const Dictionary all(std::move(draft.attributes), function.position);
  NamedAttributes others;
  for (const auto& [name, value] : all.entries()) {
    if (name == "arg_attrs" || name == "res_attrs") {
      auto& dictionaries = name == "arg_attrs" ? function.argument_attributes : function.result_attributes;
      for (const Attribute& item : value.list()) dictionaries.push_back(item.fields());
    } else if (name != "function_type" && name != "sym_name" && name != "sym_visibility") {
      others.push_back({name, value});
    }
  }
  function.attributes = Dictionary(std::move(others), function.position);
  function.name = all.text("sym_name");
  function.is_public = all.text("sym_visibility", "public") == "public";
  const Attribute& signature = all.at("function_type");
  if (signature.kind() != Attribute::Kind::signature) signature.refuse("a signature");
  for (const Attribute& type : signature.list()[0].list()) function.argument_types.push_back(type.type());
  for (const Attribute& type : signature.list()[1].list()) function.result_types.push_back(type.type());
}

inline Func read_function(Reader& in) {
  Func function;
  function.position = in.position();
  if (in.accept("func.func")) {
    read_pretty_function(in, function);
  } else {
    in.raw_string();
    read_generic_function(in, function);
  }
  function.argument_attributes.resize(function.argument_types.size());
  function.result_attributes.resize(function.result_types.size());
  return function;
}

/// A mesh of devices means nothing to one process.
inline void skip_mesh(Reader& in) {
  if (in.accept("sdy.mesh")) {
    in.symbol();
    in.expect("=");
    in.skip_brackets();
    if (!in.sees("{-#")) read_dictionary(in);
  } else {
    in.raw_string();
    Func unused;
    Body body(in, unused);
    Draft(body).read_generic();
  }
}

inline void read_member(Reader& in, Module& module);

inline void read_members(Reader& in, Module& module) {
  const Reader::Nested level(in);
  in.expect("{");
  if (in.peek() == '^') {
    in.name_after('^', "the name of a block");
    in.expect(":");
  }
  while (!in.accept("}")) read_member(in, module);
}

/// Modules inside or beside one another pool their functions. The name and the attributes are those of the last to end.
inline void read_module(Reader& in, Module& module) {
  const Position position = in.position();
  std::string name;
  NamedAttributes entries;
  if (in.accept("\"builtin.module\"")) {
    in.expect("(");
    in.expect(")");
    if (in.accept("<")) {
      name = read_dictionary(in).text("sym_name", "");
      in.expect(">");
    }
    in.expect("(");
    read_members(in, module);
    in.expect(")");
    read_entries(in, entries);
    in.expect(":");
    read_signature(in);
  } else {
    in.word("");
    if (in.peek() == '@') name = in.symbol();
    if (in.accept("attributes")) read_entries(in, entries);
    read_members(in, module);
  }
  module.attributes = Dictionary(std::move(entries), position);
  module.name = module.attributes.text("sym_name", name);
}

inline void read_member(Reader& in, Module& module) {
  if (in.sees("func.func") || in.sees("\"func.func\"")) {
    module.add(read_function(in));
  } else if (in.sees("module") || in.sees("builtin.module") || in.sees("\"builtin.module\"")) {
    read_module(in, module);
  } else if (in.sees("sdy.mesh") || in.sees("\"sdy.mesh\"")) {
    skip_mesh(in);
  } else if (in.rest().starts_with("vhlo.") || in.rest().starts_with("\"vhlo.")) {
    in.refuse({"StableHLO and not its versioned form (convert with `stablehlo-opt --vhlo-legalize-to-stablehlo`)"});
  } else {
    in.refuse({"a function or a module"});
  }
  skip_location(in);
}

/// What people take for StableHLO's text, known by its first bytes.
inline void refuse_other_formats(std::string_view text, const Position& start) {
  constexpr std::pair<std::string_view, std::string_view> formats[] = {
      {"ML\xEFR",
       "MLIR bytecode. To get text, run `stablehlo-translate --deserialize FILE`, or in JAX save "
       "`exported.mlir_module()` in place of `exported.mlir_module_serialized`"},
      {"HloModule", "XLA's HLO. In JAX, `lowered.as_text(\"stablehlo\")` gives StableHLO"},
      {"\xFF\xFE", "UTF-16. Save the file as UTF-8"},
      {"\xFE\xFF", "UTF-16. Save the file as UTF-8"},
  };
  for (const auto& [magic, advice] : formats) {
    if (text.starts_with(magic)) fail_at(start, {"expected StableHLO's text form, found ", advice});
  }
  if (text.substr(0, probed_bytes).find('\0') != std::string_view::npos) {
    fail_at(start,
            {"expected StableHLO's text form, found a binary file that starts with ", in_quotes(text.substr(0, 8))});
  }
}

}  // namespace reading

PLAIT_API Module read(std::string_view text, std::string_view file, int first_line) {
  Module module;
  module.file = std::make_shared<const std::string>(file);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  reading::refuse_other_formats(text, {module.file.get(), first_line, 1});

  reading::Reader in(text, module.file.get(), first_line);
  while (!in.at_end()) {
    if (in.peek() == '#' || in.peek() == '!') {
      in.define_alias();
    } else if (in.sees("{-#")) {
      reading::read_resources(in);
    } else {
      reading::read_member(in, module);
    }
  }
  reading::resolve_resources(in);
  return module;
}

PLAIT_API std::vector<Section> split_sections(std::string_view text) {
  std::vector<Section> sections{{text, 1}};
  int line_number = 1;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t before = rest.size();
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++line_number;
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (!line.starts_with("//") || !line.ends_with("// -----")) continue;
    sections.back().text.remove_suffix(before);
    sections.push_back({rest, line_number});
  }
  return sections;
}

}  // namespace plait::detail::hlo
