#include "problem.hpp"

#include <algorithm>

namespace trials {
namespace {

/// Most are around a vector's or a tile's edge.
Shape sizes_for(const Recipe& recipe, Random& random, int64_t limit) {
  Shape sizes = {1, 1, 1, 1};
  for (const int at : random.permutation(Recipe::symbol_count)) {
    int64_t size = limit + 1;
    while (size > limit) {
      const int kind = random.below(limit > 1'000 ? 12 : 20);
      if (kind == 0) {
        size = 20'000 + random.below(50'000);
      } else if (kind < 7) {
        size = random.among({16, 16, 64, 256, 1024, 4096});
        size += random.below(3) - 1;
      } else {
        size = random.among({1, 2, 2, 3, 3, 4, 5, 7, 8, 13, 31, 37, 101});
      }
    }
    sizes[at] = random.one_in(25) ? 0 : std::min(size, recipe.caps[static_cast<std::size_t>(at)]);
    limit /= size;
  }
  return sizes;
}

Fill fill_for(Style style, Random& random) {
  if (style == Style::smooth) return Fill::fractions;
  return style != Style::portable && random.one_in(4) ? Fill::extremes : Fill::integers;
}

}  // namespace

class Problem::Traced final : public Body {
 public:
  explicit Traced(Problem& problem) : problem_(problem) {}

  List<NodeRef> trace(const List<Formal>& formals) const override {
    List<NodeRef> nodes;
    for (int at = Recipe::symbol_count; at < formals.size(); ++at) nodes.push_back(formals[at].node);
    problem_.traced = problem_.builder_.build(nodes);
    return problem_.traced;
  }

 private:
  Problem& problem_;
};

Problem::Problem(const Recipe& chosen, Device where, int64_t most_elements)
    : recipe(chosen),
      device(where),
      random(~recipe.seed),
      limit(std::min<int64_t>(most_elements, random.one_in(100)  ? 300'000
                                             : random.one_in(10) ? 15'000
                                                                 : 1'000)),
      usual_fill(fill_for(recipe.style, random)),
      sizes(sizes_for(recipe, random, limit)),
      body(make<const Traced>(*this)),
      builder_(recipe, sizes, limit, usual_fill == Fill::extremes ? Built::unknown : 4) {
  for (int at = 0; at < Recipe::symbol_count; ++at) {
    parameters.push_back({.is_size = true, .type = DType::i64, .pattern = std::string(1, "abcd"[at])});
  }
  const auto any = [&] { return recipe.style == Style::smooth ? DType::f64 : any_type(random); };
  const DType usual = any();
  for (int count = 1 + random.below(3); count > 0; --count) {
    std::string axes = "abcd", pattern;
    const auto place = [&] { return static_cast<std::size_t>(random.below(std::ssize(axes))); };
    for (const int rank = random.among({0, 1, 1, 2, 2, 2, 2, 3, 3, 4}); rank < std::ssize(axes);)
      axes.erase(place(), 1);
    if (!axes.empty() && random.one_in(5)) axes[place()] = random.among({'1', '2', '3'});
    for (const char axis : axes) pattern += (pattern.empty() ? "" : ", ") + std::string(1, axis);
    parameters.push_back({.type = random.one_in(3) ? any() : usual, .pattern = pattern});
    axes_.push_back(axes);
  }
  fill(usual_fill);
}

void Problem::fill(Fill kind) {
  inputs.clear();
  for (int at = Recipe::symbol_count; const std::string& axes : axes_) {
    Shape shape;
    for (const char axis : axes) shape.push_back(axis >= 'a' ? sizes[axis - 'a'] : axis - '0');
    const bool is_host_scalar = shape.empty() && recipe.seed % 2 == 0;
    inputs.emplace_back(random, is_host_scalar ? Device::cpu() : device, parameters[at++].type, shape,
                        recipe.has_dense_inputs ? Strides::dense : Strides::any_or_zero, kind);
  }
}

std::vector<Actual> Problem::actuals() const {
  std::vector<Actual> all;
  for (const int64_t size : sizes) all.push_back({.size = size});
  for (const Memory& input : inputs) all.push_back({.buffer = &input.buffer});
  return all;
}

List<NodeRef> Problem::eager() {
  List<NodeRef> leaves;
  for (const Memory& input : inputs) leaves.push_back(data_node(input.elements()));
  return builder_.build(leaves);
}

int Problem::node_count() const {
  return static_cast<int>(std::ranges::count_if(graph_of(traced).nodes, [](const NodeRef& node) {
    return (node->kind == NodeKind::reindex ? node->operands[0] : node)->kind != NodeKind::constant;
  }));
}

std::string describe(const Buffer& buffer) {
  return join({name_of(buffer.type), to_string(buffer.shape), " with strides ", to_string(buffer.strides), "\n"});
}

std::string Problem::describe() const {
  std::string text = join({"seed ", recipe.seed, ", sizes ", to_string(sizes), "\n"});
  for (const Memory& input : inputs) text += "input " + trials::describe(input.buffer);
  return text + to_string(graph_of(traced));
}

}  // namespace trials
