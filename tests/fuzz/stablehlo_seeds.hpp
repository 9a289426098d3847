// Cuts the tests' self-checking programs into small ones: for each check, the statements that it needs.
#pragma once

#include <algorithm>
#include <set>
#include <span>

#include <plait/stablehlo/read/read.hpp>

#include "target.hpp"

namespace fuzz {

/// An op of the entry function, with the lines of its regions.
struct Statement {
  static std::set<std::string> names_in(std::string_view text) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    std::set<std::string> names;
    for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
      names.emplace(text.substr(at, text.find_first_not_of(letters, at + 1) - at));
    }
    return names;
  }

  std::set<std::string> defined() const {
    return text[2] == '%' ? names_in(text.substr(0, text.find('='))) : names_in("");
  }

  /// As an argument, if it is a constant: "%x: tensor<4xf32>".
  std::string as_argument() const {
    if (text.find("= stablehlo.constant ") > text.find('\n')) return "";
    const std::size_t type = text.rfind(": tensor<");
    return *defined().begin() + text.substr(type, text.size() - 1 - type);
  }

  std::string text;
};

/// The statements that the last one needs, as a function. Its constants become arguments if `has_arguments`.
inline std::string function_for(std::span<const Statement> statements, bool has_arguments) {
  std::string body = statements.back().text, arguments;
  for (auto earlier = statements.rbegin() + 1; earlier != statements.rend(); ++earlier) {
    const std::set<std::string> needed = Statement::names_in(body);
    if (std::ranges::none_of(earlier->defined(), [&](const std::string& name) { return needed.contains(name); }))
      continue;
    const std::string argument = has_arguments ? earlier->as_argument() : "";
    if (argument.empty()) {
      body.insert(0, earlier->text);
    } else {
      arguments.insert(0, argument + (arguments.empty() ? "" : ", "));
    }
  }
  return "func.func @main(" + arguments + ") {\n" + body + "  return\n}\n";
}

/// With `?` for each size, but for those of vectors of integers, which are often shapes. Its attributes can then change
/// by themselves.
inline std::string with_open_sizes(std::string text) {
  for (std::size_t at = text.find("tensor<"); at != std::string::npos; at = text.find("tensor<", at)) {
    at += 7;
    const std::size_t end = text.find_first_not_of("0123456789x", at);
    const auto rank = std::count(&text[at], &text[end], 'x');
    if ((rank == 1 && text[end] == 'i') || text.rfind("> : tensor<", at) == at - 11) continue;
    std::string sizes;
    while (std::ssize(sizes) < 2 * rank) sizes += "?x";
    text.replace(at, end - at, sizes);
  }
  return text;
}

inline void add_slices(std::string_view program, std::vector<std::string>& slices) {
  std::vector<Statement> statements;
  std::string others;
  bool is_in_entry = false;
  std::istringstream lines{std::string(program)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string::npos || line.compare(indent, 2, "//") == 0) continue;
    if (line.starts_with("func.func @") && statements.empty() && line.ends_with("() {")) {
      is_in_entry = true;
    } else if (!is_in_entry) {
      others += line + "\n";
    } else if (indent == 0) {
      is_in_entry = false;
    } else {
      if (indent == 2 && line[2] != '}' && line[2] != '^') statements.emplace_back();
      statements.back().text += line + "\n";
    }
  }
  for (std::size_t at = 0; at < statements.size(); ++at) {
    if (statements[at].text.find("check.") > 30) continue;
    for (const bool has_arguments : {false, true}) {
      slices.push_back(others + function_for(std::span(statements).first(at + 1), has_arguments));
    }
  }
}

inline std::vector<std::string> sliced_programs() {
  std::set<std::filesystem::path> files;
  for (const auto& file : std::filesystem::directory_iterator(PLAIT_TESTS "/stablehlo/programs")) files.insert(file);
  std::vector<std::string> slices;
  for (const std::filesystem::path& file : files) {
    const std::string text = contents_of(file);
    for (const auto& section : plait::detail::hlo::split_sections(text)) {
      if (section.text.find("expected-error") == std::string_view::npos) add_slices(section.text, slices);
    }
  }
  return slices;
}

}  // namespace fuzz
