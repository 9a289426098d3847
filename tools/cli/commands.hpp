// What the command line asks for, and the commands that do it. Each throws plait::Error on a bad program or input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <plait/core/device.hpp>
#include <plait/core/shape.hpp>

#include "words.hpp"

namespace plait::detail::hlo {
class Loaded;
}

namespace plait::cli {

struct Request {
  std::string model;
  /// The .npy files of `run` and `bench`, or the programs of `check`.
  std::vector<std::string> files;
  std::string weights, output, function, source;
  /// For `compile`: how many arguments come before the weights.
  std::optional<std::size_t> inputs;
  std::vector<Shape> shapes;
  Device device;
  /// For `run` and `bench`.
  Options options;
  bool json = false, dot = false, reference = false, verbose = false;
};

void run(const Request& request);
void bench(const Request& request);
void compile(const Request& request);
void explain(const Request& request);
void simplify(const Request& request);
void verify(const Request& request);
/// Whether something passed and nothing failed.
bool check(const Request& request);

/// The model, planned for the request's device and shapes.
detail::Ref<const detail::hlo::Loaded> load(const Request& request);

}  // namespace plait::cli
