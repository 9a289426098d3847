// Functions, blocks and the forms of an op.
#pragma once

#include <algorithm>
#include <utility>

#include <plait/core/transfer.hpp>
#include <plait/stablehlo/syntax/limits.hpp>
#include <plait/stablehlo/write/printer.hpp>

namespace plait::detail::hlo::text {

inline std::string names_of(const Printeds& values) {
  std::string names;
  for (const Printed& value : values) append(names, {names.empty() ? "" : ", ", value.name});
  return names;
}

inline std::string of_types(const TensorTypes& types) {
  std::string spelled;
  for (const TensorType& type : types) append(spelled, {spelled.empty() ? "" : ", ", of_type(type)});
  return spelled;
}

inline std::string of_results(const TensorTypes& types) {
  return types.size() == 1 ? of_type(types[0]) : join({"(", of_types(types), ")"});
}

inline std::string of_signature(const Printeds& operands, const TensorTypes& results) {
  return join({" : (", of_types(types_of(operands)), ") -> ", of_results(results)});
}

/// "@name", or `@"any text"`
inline std::string of_symbol(std::string_view name) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.";
  const bool is_plain =
      !name.empty() && name.find_first_not_of(plain) == std::string_view::npos && plain.find(name[0]) < plain.find('0');
  return "@" + (is_plain ? std::string(name) : string_literal(name));
}

PLAIT_API TensorTypes types_of(const Printeds& values) {
  TensorTypes types;
  for (const Printed& value : values) types.push_back(value.type);
  return types;
}

PLAIT_API Printeds Printer::arguments_of(const TensorTypes& types, std::string& declarations) {
  Printeds arguments;
  for (const TensorType& type : types) {
    arguments.push_back({join({"%arg", arguments_++}), type});
    append(declarations, {declarations.empty() ? "" : ", ", arguments.back().name, ": ", of_type(type)});
  }
  return arguments;
}

PLAIT_API Printeds Printer::define(std::string definition, const TensorTypes& results) {
  const auto [entry, is_new] = block_.try_emplace(std::move(definition));
  std::string& name = entry->second;
  if (is_new) {
    begin_line();
    if (!results.empty()) {
      name = join({"%", values_++});
      append(text_, {name, results.size() > 1 ? join({":", results.size()}) : "", " = "});
    }
    append(text_, {entry->first, "\n"});
  }
  Printeds values;
  for (const TensorType& type : results) {
    values.push_back({results.size() > 1 ? join({name, "#", values.size()}) : name, type});
  }
  return values;
}

PLAIT_API void Printer::end_block(std::string_view terminator, const Printeds& results) {
  begin_line();
  text_ += terminator;
  if (!results.empty()) append(text_, {" ", names_of(results), " : ", of_types(types_of(results))});
  text_ += '\n';
  --depth_;
  begin_line();
  text_ += '}';
}

PLAIT_API std::string Printer::function(Helpers& helpers, std::string_view head, const TensorTypes& arguments,
                                        FunctionBody body) {
  Printer printer(helpers);
  std::string declarations;
  const Printeds results = body(printer, printer.arguments_of(arguments, declarations));
  printer.end_block("return", results);
  const std::string arrow = results.empty() ? "" : " -> " + of_results(types_of(results));
  printer.text_.insert(0, join({"  func.func ", head, "(", declarations, ")", arrow, " {\n"}));
  printer.text_ += '\n';
  return std::move(printer.text_);
}

PLAIT_API std::string Printer::helper(std::string_view stem, const void* meaning, const TensorTypes& arguments,
                                      FunctionBody body) {
  // XLA refines a function for one set of sizes only, so the key has the formula of each.
  std::string key(stem);
  for (const TensorType& type : arguments) append(key, {of_type(type), detail::to_string(type.shape)});
  const auto [entry, is_new] = helpers_.names_by_key.try_emplace({meaning, std::move(key)});
  if (is_new) {
    entry->second = of_symbol(join({stem, ".", helpers_.names_by_key.size() - 1}));
    const std::string written = function(helpers_, "private " + entry->second, arguments, body);
    helpers_.text += written;
  }
  return entry->second;
}

PLAIT_API std::string Printer::region(const TensorTypes& arguments, Body body) {
  std::string around = std::exchange(text_, "{\n"), declarations;
  Block outer = std::exchange(block_, {});
  const int margins = margins_.size();
  const Printeds values = arguments_of(arguments, declarations);
  if (!values.empty()) {
    begin_line();
    append(text_, {"^bb0(", declarations, "):\n"});
  }
  ++depth_;
  end_block("stablehlo.return", body(values));
  block_ = std::move(outer);
  margins_.resize(margins);
  return std::exchange(text_, std::move(around));
}

PLAIT_API Printed Printer::pretty(std::string_view op, const Printeds& operands, std::string_view settings,
                                  const TensorType& result) {
  return define(join({"stablehlo.", op, " ", names_of(operands), settings, of_signature(operands, {result})}),
                {result})[0];
}

PLAIT_API Printed Printer::elementwise(std::string_view op, const Printeds& operands, DType result) {
  const TensorType type{result, operands.back().shape()};
  const std::string spelled = of_type(type);
  const auto agrees = [&](const Printed& operand) { return of_type(operand.type) == spelled; };
  if (op == "select" || !std::all_of(operands.begin(), operands.end(), agrees)) return pretty(op, operands, "", type);
  return define(join({"stablehlo.", op, " ", names_of(operands), " : ", spelled}), {type})[0];
}

PLAIT_API Printed Printer::compare(std::string_view direction, const Printed& left, const Printed& right) {
  return pretty(join({"compare ", direction, ","}), {left, right}, "", {DType::boolean, left.shape()});
}

PLAIT_API Printeds Printer::generic(std::string_view op, const Printeds& operands, std::string_view properties,
                                    const TensorTypes& results, const std::vector<std::string>& regions) {
  std::string definition = join({"\"stablehlo.", op, "\"(", names_of(operands), ")"});
  if (!properties.empty()) append(definition, {" <{", properties, "}>"});
  if (!regions.empty()) append(definition, {" (", listed(regions), ")"});
  return define(definition + of_signature(operands, results), results);
}

PLAIT_API Printeds Printer::custom_call(std::string_view target, const Printeds& operands, std::string_view attributes,
                                        const TensorTypes& results) {
  return define(join({"stablehlo.custom_call ", of_symbol(target), "(", names_of(operands), ")",
                      attributes.empty() ? "" : join({" {", attributes, "}"}), of_signature(operands, results)}),
                results);
}

PLAIT_API Printed Printer::call(std::string_view function, const Printeds& operands, std::string_view attributes,
                                const TensorType& result) {
  return define(
      join({"func.call ", function, "(", names_of(operands), ") {", attributes, "}", of_signature(operands, {result})}),
      {result})[0];
}

PLAIT_API Printed Printer::splat(Scalar value, const Dims& shape) {
  const TensorType type{value.type, shape};
  if (!type.is_static()) return broadcast(splat(value), {}, shape);
  return define(join({"stablehlo.constant dense<", of_element(value), "> : ", of_type(type)}), {type})[0];
}

PLAIT_API Printed Printer::constant(const Elements& elements) {
  // It may be huge, so it goes straight to the text.
  Printed value{join({"%", values_++}), {elements.buffer.type, to_dims(elements.buffer.shape)}};
  begin_line();
  append(text_, {value.name, " = stablehlo.constant dense<"});
  append_elements(text_, on_host(elements)->buffer);
  append(text_, {"> : ", of_type(value.type), "\n"});
  return value;
}

PLAIT_API Printed Printer::convert(const Printed& value, const TensorType& type) {
  return of_type(value.type) == of_type(type) ? Printed{value.name, type} : pretty("convert", {value}, "", type);
}

}  // namespace plait::detail::hlo::text
