// The op table, the reducer table, and maps exploded into single ops.
#include <string_view>

#include <plait/graph/explode.hpp>
#include <plait/ops/reducer_table.hpp>

#include "graph/nodes.hpp"
#include "ops/harness.hpp"

namespace plait::detail::harness {
namespace {

Column filled(DType type, int64_t count, std::uint64_t seed) {
  const std::vector<Scalar> values = samples(type, 8);
  Column column(type, count);
  for (int64_t at = 0; at < count; ++at) values[next_random(seed) % values.size()].store(column.at(at));
  return column;
}

/// Input k is broadcast if `pattern` has bit k. Rows lie `gap` elements apart.
bool is_right_on_rows(const Program& program, BlockCall call, int pattern, int64_t gap) {
  const int64_t pitch = call.columns + gap, count = call.rows * pitch - gap;
  const auto is_broadcast = [&](std::size_t k) { return (pattern >> k & 1) != 0; };
  std::vector<Column> inputs;
  List<Rows> operands;
  for (const DType type : program.inputs) {
    const bool broadcast = is_broadcast(inputs.size());
    inputs.push_back(filled(type, broadcast ? call.rows : count, inputs.size()));
    operands[operands.push_back(inputs.back().rows(0, broadcast ? 1 : pitch))].broadcast = broadcast;
  }
  Column result(result_type(program), count);
  operands.push_back(result.rows(0, pitch));
  call.operands = operands.data();
  program.block(call);

  for (int64_t at = 0; at < count; ++at) {
    List<Scalar> elements;
    for (std::size_t k = 0; k < inputs.size(); ++k)
      elements.push_back(inputs[k].get(is_broadcast(k) ? at / pitch : at));
    const Scalar untouched{.type = result_type(program)};
    if (!same(result.get(at), at % pitch < call.columns ? run_scalar(program, elements)[0] : untouched)) return false;
  }
  return true;
}

TEST_CASE("every block of the table agrees with its scalar form") {
  CHECK(all_op_programs().size() > 750);
  for (const Program& program : all_op_programs()) {
    CHECK(&op_program(*program.code[0].op, program.inputs) == &program);
    std::vector<std::vector<Scalar>> values;
    for (const DType type : program.inputs) values.push_back(samples(type, 0));
    if (values.size() == 3 && values[2].size() > 4) values[2].resize(4);
    check_on(program, values);
  }
}

TEST_CASE("a block of the table takes rows, broadcasts, streaming and prefetching") {
  using enum DType;
  for (const Program* program :
       {find_op("sub", {u8, u8}), find_op("less", {bf16, bf16}), find_op("cast", {i8}, f64),
        find_op("cast", {f64}, u16), find_op("sub", {f32, f32}), find_op("shift_right", {i16, i16}),
        find_op("shift_left", {i8, i8}), find_op("where", {boolean, i64, i64})}) {
    for (int pattern = 0; pattern < 1 << program->inputs.size(); ++pattern) {
      for (const int64_t gap : {0, 3}) {
        CHECK(is_right_on_rows(*program, {.rows = 3, .columns = 5}, pattern, gap));
        Fetch fetch{.end = 100, .run = 100, .step = 4096, .pace = 64};
        CHECK(is_right_on_rows(*program, {.rows = 2, .columns = 131, .fetch = &fetch}, pattern, gap));
        CHECK(is_right_on_rows(*program, {.rows = 2, .columns = 2100, .stream = true}, pattern, gap));
        for (int64_t columns = 1; columns < 200; ++columns) {
          CHECK(is_right_on_rows(*program, {.rows = 5, .columns = columns, .stream = true}, pattern, gap));
          const bool is_of_words = size_of(result_type(*program)) >= 4;
          CHECK(is_right_on_rows(*program, {.rows = 5, .columns = columns, .stream = true, .stream_ends = is_of_words},
                                 pattern, gap));
        }
      }
    }
  }
}

TEST_CASE("an op that does not take the types is not found") {
  CHECK(find_op("exp", {DType::i32}) == nullptr);
  CHECK(find_op("add", {DType::f32, DType::f64}) == nullptr);
  CHECK_THROWS_WITH(op_program("add", {DType::boolean, DType::boolean}), "add: there is no such op on (bool, bool)");
}

TEST_CASE("reducers are found by name and type") {
  CHECK(find_reducer("sum", DType::i64) == &reducer_of<Sum, int64_t>());
  CHECK(std::string_view(find_reducer("argmin", DType::bf16)->name) == "argmin");
  CHECK(find_reducer("max", DType::u8)->identity[0] == Scalar::of(std::uint8_t{0}));
  CHECK(find_reducer("any", DType::f32) == nullptr);
  CHECK(find_sum_with_loops(DType::f32)->loops != nullptr);
  CHECK(find_sum_with_loops(DType::i8) == nullptr);
}

TEST_CASE("an exploded map has one op in each node, the same values and the same requirements") {
  const auto body = [](auto a, auto b) { return where(a < b, a * 3, cast<int64_t>(cast<float>(b) / 2)); };
  const NodeRef map = map_node(program_of<decltype(body), int64_t, int64_t>(),
                               {nodes::counting({2, symbol(0, "n")}), nodes::listed({5, 2, 9})});
  const Graph exploded = explode_maps(graph_of({map}));
  CHECK(nodes::values_of(exploded, {3}) == nodes::Values{0, 3, 6, 9, 1, 15});
  CHECK(exploded.nodes.back()->requirements.back().complaint == map->requirements.back().complaint);
  for (const NodeRef& node : exploded.nodes) CHECK((node->kind != NodeKind::map || node->program->code.size() == 1));
}

}  // namespace
}  // namespace plait::detail::harness
