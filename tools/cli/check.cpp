// The command that runs self-checking programs, in the conventions of StableHLO's test suite.
#include <algorithm>
#include <optional>

#include <plait/stablehlo/load/loaded.hpp>
#include <plait/stablehlo/read/read.hpp>

#include "commands.hpp"
#include "expectation.hpp"

namespace plait::cli {
namespace {

using namespace detail;

struct Outcome {
  enum class Kind : std::uint8_t { passed, failed, skipped, unchecked };

  Kind kind = Kind::passed;
  std::string reason = {};
};

/// Whether `words` come after a `//` on their line, or else whether they come where there is none.
bool mentions(std::string_view text, std::string_view words, bool in_comment) {
  for (std::size_t at = text.find(words); at != std::string_view::npos; at = text.find(words, at + 1)) {
    const std::size_t line = text.rfind('\n', at) + 1;
    if ((text.substr(line, at - line).find("//") != std::string_view::npos) == in_comment) return true;
  }
  return false;
}

std::optional<std::string> reason_to_skip(std::string_view text) {
  if (mentions(text, "interpreter.run_parallel", false)) return "it needs several processes";
  for (const char* op : {"interpreter.probe", "interpreter.print"}) {
    if (mentions(text, op, false)) return join({"it needs ", op, ", an op of StableHLO's own interpreter"});
  }
  return {};
}

/// A case of a file that tests the verifier.
Outcome diagnose(const hlo::Section& section, const std::string& path) {
  const bool must_fail = mentions(section.text, "expected-error", true);
  try {
    const auto module = hlo::read_verified(section.text, path, section.first_line);
    if (must_fail) return {Outcome::Kind::failed, "expected an error, but the program was accepted"};
    return module->functions().empty() ? Outcome{Outcome::Kind::unchecked, "it has no function"} : Outcome{};
  } catch (const Error& error) {
    return {must_fail ? Outcome::Kind::passed : Outcome::Kind::failed, error.what()};
  }
}

Outcome execute(const hlo::Section& section, const std::string& path, const Request& request) {
  const auto module = hlo::read_verified(section.text, path, section.first_line);
  if (module->functions().empty()) return {Outcome::Kind::unchecked, "it has no function"};
  const hlo::Loaded program(module, {.keeps_checks = true}, request.reference ? Device::cpu() : request.device);
  const hlo::Lowered& lowered = program.lowered();
  if (!lowered.arguments.empty()) {
    return {lowered.checks.empty() ? Outcome::Kind::unchecked : Outcome::Kind::failed, "its function takes arguments"};
  }
  std::vector<ElementsRef> results(lowered.results.size());
  request.reference ? program.call_reference({}, results, {}) : program.call({}, results, {});
  for (const hlo::Check& check : lowered.checks) confirm(check, lowered.results, results);
  return lowered.checks.empty() ? Outcome{Outcome::Kind::unchecked, "it runs, but has no check op"} : Outcome{};
}

class Checker {
 public:
  explicit Checker(const Request& request) : request_(request) {}

  void check_file(const std::string& path) {
    std::string text;
    try {
      text = hlo::read_file(path);
    } catch (const Error& error) {
      return record(path, {Outcome::Kind::failed, error.what()});
    }
    if (mentions(text, "RUN-DISABLED", true))
      return record(path, {Outcome::Kind::skipped, "it is marked RUN-DISABLED"});

    const bool tests_verifier = mentions(text, "-verify-diagnostics", true);
    const std::vector<hlo::Section> sections = hlo::split_sections(text);
    std::size_t unchecked = 0;
    for (const hlo::Section& section : sections) {
      const Outcome outcome = check_case(section, path, tests_verifier);
      if (outcome.kind == Outcome::Kind::unchecked && ++unchecked == sections.size()) {
        return record(path, {Outcome::Kind::failed, "nothing to check: " + outcome.reason});
      }
      record(sections.size() == 1 ? path : join({path, ":", section.first_line}), outcome);
    }
  }

  bool finish() const {
    print(join({skipped_ == 0 ? "" : join({skipped_, " skipped\n"}), passed_, " passed, ", failed_, " failed\n"}));
    return passed_ > 0 && failed_ == 0;
  }

 private:
  Outcome check_case(const hlo::Section& section, const std::string& path, bool tests_verifier) const {
    if (const auto reason = reason_to_skip(section.text)) return {Outcome::Kind::skipped, *reason};
    try {
      const bool is_run = !mentions(section.text, "expected-error", true) &&
                          (!tests_verifier || mentions(section.text, "check.", false));
      return is_run ? execute(section, path, request_) : diagnose(section, path);
    } catch (const std::exception& error) {
      return {Outcome::Kind::failed, error.what()};
    }
  }

  void record(const std::string& name, const Outcome& outcome) {
    const bool passed = outcome.kind == Outcome::Kind::passed, failed = outcome.kind == Outcome::Kind::failed;
    ++(passed ? passed_ : failed ? failed_ : skipped_);
    if (passed && !request_.verbose) return;
    print(join({passed   ? "ok   "
                : failed ? "FAIL "
                         : "skip ",
                name, outcome.reason.empty() ? "" : ": ", outcome.reason, "\n"}));
  }

  const Request& request_;
  int64_t passed_ = 0, failed_ = 0, skipped_ = 0;
};

}  // namespace

bool check(const Request& request) {
  // With no such device, say so once, and not for each case.
  request.device.wait();
  Checker checker(request);
  for (const std::string& path : request.files) checker.check_file(path);
  return checker.finish();
}

}  // namespace plait::cli
