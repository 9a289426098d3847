// The command line of `plait`, and its exit status.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <functional>
#include <new>
#include <optional>

#include <plait/cpu/team.hpp>
#include <plait/cuda/backend.hpp>

#include "commands.hpp"

namespace plait::cli {
namespace {

constexpr const char* examples = R"(Examples:
  plait run model.mlir x.npy --weights w.npz -o out    writes out/0.npy, out/1.npy and so on
  plait bench model.mlir x.npy --weights w.npz --json
  plait compile model.mlir --weights w.npz -o project  writes a Meson project that builds it as one program
  plait explain model.mlir --source cuda > kernels.cu
  plait simplify model.mlir --shapes 8x768 768 > static.mlir
  plait verify model.mlir
  plait check tests/*.mlir

A model is StableHLO text, such as jax.export.export(f)(*shapes).mlir_module().
The exit status is 0 for success, 1 for a bad program, bad input or a failed check, and 2 for bad usage.)";

/// An option's action, whose errors are bad usage.
auto as_usage(std::function<void(const std::string&)> take) {
  return [take = std::move(take)](const std::string& word) {
    try {
      take(word);
    } catch (const Error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
}

Device device_named(std::string_view name) {
  const std::optional<int> gpu = gpu_named(name);
  return gpu ? Device(detail::cuda::backend(), *gpu) : Device::cpu();
}

std::size_t input_count(std::string_view digits) {
  const std::optional<int> count = natural<int>(digits);
  if (!count) detail::fail({"--inputs: expected a count, found \"", digits, "\""});
  return static_cast<std::size_t>(*count);
}

Shape shape_spelled(std::string_view text) {
  Shape shape;
  if (text.empty() || text == "scalar") return shape;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of("x,", start), text.size());
    const auto size = natural<std::int64_t>(text.substr(start, end - start));
    if (!size || shape.size() == detail::max_rank) {
      throw CLI::ValidationError("--shapes", detail::join({"expected up to ", detail::max_rank,
                                                           " sizes, as in 8x768, or scalar, found \"", text, "\""}));
    }
    shape.push_back(*size);
  }
  return shape;
}

class CommandLine : public CLI::App {
 public:
  CommandLine() : App("Runs, times, compiles, explains and checks StableHLO programs.", "plait") {
    add_common_options(*this);
    set_version_flag("--version", "plait " PLAIT_VERSION);
    require_subcommand(0, 1);

    App& running = on_inputs("run", "Run a model, and save its results", "model.mlir a.npy b.npy -o out", run);
    running.add_option("-o,--output", request.output, "The folder for 0.npy, 1.npy and so on")
        ->type_name("DIR")
        ->required();

    on_inputs("bench", "Time a model", "model.mlir a.npy b.npy --json", bench)
        .add_flag("--json", request.json, "Print compile_ms, first_call_us, median_us and kernels as JSON");

    App& compiling = on_model("compile", "Write a Meson project that builds a model as a program and a C library",
                              "model.mlir --weights w.npz -o project", compile);
    add_weights(compiling);
    const auto inputs = as_usage([this](const std::string& digits) { request.inputs = input_count(digits); });
    compiling.add_option_function<std::string>("--inputs", inputs, "How many arguments come before the weights")
        ->type_name("N");
    compiling.add_option("-o,--output", request.output, "A new folder, or one that this command wrote")
        ->type_name("DIR")
        ->required();

    App& explaining =
        on_shapes("explain", "Show a model's plan; it needs no inputs and no GPU", "model.mlir --dot", explain);
    add_weights(explaining);
    CLI::Option* json = explaining.add_flag("--json", request.json, "As JSON");
    CLI::Option* dot = explaining.add_flag("--dot", request.dot, "As a Graphviz graph")->excludes(json);
    explaining.add_option("--source", request.source, "As one source file with all its kernels")
        ->check(CLI::IsMember({"cuda"}))
        ->excludes(json, dot);

    on_shapes("simplify", "Print a model simplified, as StableHLO", "model.mlir --shapes 8x768 768", simplify);

    App& verifying = command("verify", "Check a model without running it", "model.mlir");
    verifying.add_option("model", request.model, "A file of StableHLO text")->required();
    verifying.callback([this] { verify(request); });

    App& checking = command("check", "Run programs that check their own results", "--reference add.mlir sort.mlir");
    checking.add_option("files", request.files, "Files of StableHLO text, with // ----- between cases")->required();
    checking.add_flag("--reference", request.reference, "Use plain scalar loops, not fused kernels");
    checking.add_flag("-v,--verbose", request.verbose, "Also list the cases that pass");
    checking.callback([this] { status = check(request) ? 0 : failure; });

    footer(examples);
  }

  Request request;
  int status = 0;

 private:
  using Action = void (*)(const Request&);

  void add_common_options(App& app) {
    const auto device = as_usage([this](const std::string& name) { request.device = device_named(name); });
    app.add_option_function<std::string>("--device", device, "cpu (the default), cuda or cuda:N")->type_name("DEVICE");
    const auto threads = as_usage([](const std::string& digits) { set_threads(thread_count(digits)); });
    app.add_option_function<std::string>("--threads", threads, "By default, one for each CPU")->type_name("N");
  }

  void add_weights(App& app) {
    app.add_option("--weights", request.weights, "The last arguments, in the archive's order")->type_name("FILE.npz");
  }

  App& command(const std::string& name, const char* summary, const char* example) {
    App& added = *add_subcommand(name, summary);
    added.footer("Example:\n  plait " + name + " " + example);
    add_common_options(added);
    return added;
  }

  App& on_model(const char* name, const char* summary, const char* example, Action action) {
    App& added = command(name, summary, example);
    added.add_option("model", request.model, "A file of StableHLO text")->required();
    added.add_option("--function", request.function, "By default main, or the only public one")->type_name("NAME");
    added.callback([this, action] { action(request); });
    return added;
  }

  App& on_inputs(const char* name, const char* summary, const char* example, Action action) {
    App& added = on_model(name, summary, example, action);
    added.add_option("inputs", request.files, "A .npy file for each of the first arguments");
    add_weights(added);
    added.add_option("--max-bytes", request.options.max_bytes, "Refuse a call that needs more memory, such as 1500MiB")
        ->transform(CLI::AsSizeValue(true))
        ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
        ->type_name("SIZE");
    return added;
  }

  App& on_shapes(const char* name, const char* summary, const char* example, Action action) {
    App& added = on_model(name, summary, example, action);
    const auto set = [this](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) request.shapes.push_back(shape_spelled(text));
    };
    added
        .add_option_function<std::vector<std::string>>("--shapes", set,
                                                       "Refine it first: 8x768 or scalar for each argument")
        ->type_name("SHAPE");
    return added;
  }
};

/// An error in the model starts with its place there, as a compiler's does.
int complain(std::string_view message, const std::string& model) {
  const bool has_place = !model.empty() && message.starts_with(model + ":");
  std::fputs(detail::join({has_place ? "" : "plait: ", message, "\n"}).c_str(), stderr);
  return failure;
}

}  // namespace

}  // namespace plait::cli

int main(int count, char** words) {
  using namespace plait::cli;
  // A write past the limit on a file's size then fails, as on a full disk, and the draft is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  CommandLine line;
  try {
    line.parse(count, words);
    if (!line.get_subcommands().empty()) return line.status;
    std::fputs(line.help().c_str(), stderr);
    return bad_usage;
  } catch (const CLI::ParseError& error) {
    return line.exit(error) == 0 ? 0 : bad_usage;
  } catch (const std::bad_alloc&) {
    return complain("out of memory", "");
  } catch (const std::exception& error) {
    return complain(error.what(), line.request.model);
  }
}
