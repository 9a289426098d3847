// A StableHLO program, whose text is the request's name, writing into the caller's buffers.
#include <vector>

#include <plait/stablehlo.hpp>

#include "job.hpp"

namespace bench {
namespace {

using namespace plait;

std::vector<AnyTensor> views_of(const std::vector<stablehlo::TensorType>& types, const Array* array) {
  std::vector<AnyTensor> views;
  for (const stablehlo::TensorType& type : types) {
    const auto add_if = [&]<class T>(std::string_view name, T /*element*/) {
      if (type.type == name) views.emplace_back(view(array->as<T>(), Shape(array->shape())));
    };
    add_if("f32", float{});
    add_if("f64", double{});
    add_if("bf16", bf16{});
    add_if("u8", std::uint8_t{});
    add_if("i8", std::int8_t{});
    add_if("i16", std::int16_t{});
    add_if("i32", std::int32_t{});
    ++array;
  }
  return views;
}

}  // namespace

std::unique_ptr<Job> make_job(const Request& request) {
  set_threads(request.threads);
  const stablehlo::Program program = stablehlo::parse(request.name);
  return repeat([call = program.into(views_of(program.results(), request.outputs)),
                 inputs = views_of(program.arguments(), request.inputs)] { call(inputs); });
}

std::string describe() { return R"({"version": "this tree"})"; }

}  // namespace bench
