// The shape strings of `arg`: up to four, between semicolons. Those that parse are solved for shapes.
#include <plait/core/polynomial.hpp>
#include <plait/runtime/signature.hpp>

#include "target.hpp"
#include "trials/random.hpp"

namespace fuzz {

using namespace plait::detail;

std::vector<std::string> seeds() {
  return {"",
          "n, d;d",
          "..., 2*half;..., half + 1",
          "b, h*d, 3;h;(d + 1) / 2, d % 4",
          "n + m, n;(n - m) * (n - m) + 7, ...",
          "a, b, c;(a*b + c) / (c + 1) % 5, (a + b) * (b + c) * 1000000"};
}

bool feed(std::string_view input) {
  List<Parameter> parameters;
  for (std::size_t at = 0; at <= input.size() && parameters.size() < 4; at += parameters.back().pattern.size() + 1) {
    parameters.push_back({.pattern = std::string(input.substr(at, input.find(';', at) - at))});
  }
  return accepts([&] {
    const Signature signature(parameters);
    trials::Random random(input.size());
    const int open = signature.has_dots() ? random.below(3) : 0;
    Sizes sizes;
    while (sizes.size() < signature.symbol_count(open)) {
      sizes.push_back(random.one_in(20) ? int64_t{1} << random.below(63) : random.below(6));
    }
    accepts([&] {
      std::vector<Buffer> buffers(static_cast<std::size_t>(parameters.size()));
      std::vector<Actual> actuals;
      for (int at = 0; Buffer & buffer : buffers) {
        buffer.shape = evaluate(signature.shape_of(at++, open), sizes);
        if (!buffer.shape.empty() && random.one_in(8)) buffer.shape[0] = random.below(9);
        element_count(buffer.shape);  // It refuses what no tensor could have.
        actuals.push_back({.buffer = &buffer});
      }
      const Sizes solved = signature.solve(actuals);
      for (int at = 0; const Buffer& buffer : buffers) {
        require(evaluate(signature.shape_of(at++, open), solved) == buffer.shape, "a solution misses a shape");
      }
    });
  });
}

}  // namespace fuzz
