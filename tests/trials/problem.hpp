// A random function, and arguments that suit it.
#pragma once

#include <string>
#include <vector>

#include <plait/runtime/engine.hpp>

#include "builder.hpp"
#include "memory.hpp"

namespace trials {

/// Its parameters are the sizes a, b, c and d, and then one to three tensors.
class Problem {
 public:
  /// It has no value of more than `most_elements`, and mostly far fewer.
  Problem(const Recipe& chosen, Device where, int64_t most_elements);
  Problem(const Problem&) = delete;

  std::vector<Actual> actuals() const;
  /// Draws new inputs for the present sizes.
  void fill(Fill kind);
  /// The same graph on the inputs themselves, as an expression outside `compile` has it.
  List<NodeRef> eager();
  std::string describe() const;
  /// The nodes of its graph, less constants and their broadcasts.
  int node_count() const;

  Recipe recipe;
  Device device;
  Random random;
  int64_t limit;
  Fill usual_fill;
  Shape sizes;
  List<Parameter> parameters;
  Ref<const Body> body;
  /// The results, once the body has run.
  List<NodeRef> traced;
  std::vector<Memory> inputs;

 private:
  class Traced;

  Builder builder_;
  /// For each input, one character for each axis.
  std::vector<std::string> axes_;
};

std::string describe(const Buffer& buffer);

}  // namespace trials
