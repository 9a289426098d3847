// The graph's few primitives.
#pragma once

#include <plait/core/axes.hpp>
#include <plait/core/buffer.hpp>
#include <plait/graph/reindex.hpp>
#include <plait/ops/program.hpp>

namespace plait::detail {

enum class NodeKind : std::uint8_t {
  parameter,  ///< argument `number` of a function
  data,       ///< `elements`, read when the graph runs; the runtime makes it a parameter before planning
  constant,   ///< `constant`, of rank 0
  size,       ///< `size` as an i64 of rank 0
  iota,       ///< 0, 1, 2, ... as i64, of rank 1
  map,        ///< result `number` of `program` on each element of operands that all have the node's shape
  reduce,     ///< accumulator `number` of `reducer` over `axes` of operands of one shape; those axes are gone
  product,    ///< the sum over `axes` of the products of two operands, whose other axes broadcast; `reducer` adds them
  reindex,    ///< the operand through `reindex`
  reshape,    ///< the operand's elements in row-major order
  concat,     ///< the operands, joined along `axis`
  take,       ///< operand 0 with `axis` replaced by the axes of operand 1, i64 positions that are all in range
  scan,       ///< accumulator `number` of the running `reducer` along `axis`, each element included in its own result
  scatter,    ///< each row of operand 0, folded by `reducer` into the row that the i64 of operand 1 names, if any
  call,       ///< `custom`; the operands are its outputs and then its arguments. Only a result reads it
  result,     ///< output `number` of the operand, which is a call
};

class Custom;
struct Node;
using NodeRef = Ref<const Node>;

/// Counts the nodes that a thread makes, so that a front end can refuse a program that asks for too many.
struct PLAIT_VISIBLE NodeCount {
  NodeCount() { ++made; }
  NodeCount(const NodeCount& /*other*/) { ++made; }

  static inline thread_local constinit int64_t made = 0;
};

/// A node never changes once another refers to it. A kind uses only the members that its comment names.
struct Node : Counted {
  Node() = default;
  Node(const Node&) = default;
  /// Releases a long chain of operands without recursing or allocating.
  ~Node() override;

  /// The `number` of a parameter that stands for an argument while `grad` calls its function.
  static constexpr int differentiated = -1;

  int rank() const { return shape.size(); }

  NodeKind kind = NodeKind::constant;
  DType type = DType::f32;
  Dims shape;
  List<NodeRef> operands;
  List<Requirement> requirements;
  /// It gets a kernel to itself. This is how a benchmark's unfused form is made, and how a weight is packed.
  bool alone = false;
  /// The composite whose body made it, if any.
  const char* origin = nullptr;

  int number = 0;
  int axis = 0;
  Axes axes;
  Scalar constant;
  Dim size;
  Reindex reindex;
  ElementsRef elements;
  const Program* program = nullptr;
  const Reducer* reducer = nullptr;
  Ref<const Custom> custom;

 private:
  NodeCount counted_;
  /// Only for the destructor.
  NodeRef next_doomed_;
};

const char* name_of(NodeKind kind);

/// Visits the pairs of sizes that the rule of the node's kind makes equal, whatever their formulas are.
void for_each_equality(const Node& node, Callback<void(const Dim&, const Dim&)> visit);

/// Visits every formula that a node holds.
void for_each_size(Node& node, Callback<void(Dim&)> visit);

}  // namespace plait::detail
