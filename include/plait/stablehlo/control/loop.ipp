#pragma once

#include <plait/stablehlo/control/control_step.hpp>
#include <plait/stablehlo/control/loop.hpp>

namespace plait::detail::hlo::lowering {
namespace looping {

/// The results are the state, and start as the arguments that they reuse.
class Loop final : public ControlStep {
 public:
  static constexpr int test = 0, body = 1;

  Loop(int state_count, std::optional<Dim> turns) : ControlStep("while", state_count), turns_(std::move(turns)) {}

  List<Subplan> subplans() const override {
    return turns_ ? List<Subplan>{routines[body].plan} : List<Subplan>{routines[test].plan, routines[body].plan};
  }

  Ref<const Schedule> fit(Device device, const List<Buffer>& operands) const override {
    return make<const Fitted>(*this, device, operands);
  }

  void run(const Invocation& invocation) const override {
    bool goes_on = false;
    const List<Buffer> buffers = buffers_of(invocation, goes_on);
    const Buffer* slots = buffers.data() + 1;
    const auto passes_test = [&] {
      routines[test].evaluate(slots, invocation.options);
      return goes_on;
    };
    while (passes_test()) routines[body].evaluate(slots, invocation.options);
  }

  text::Printeds print(text::Printer& printer, const text::Printeds& arguments,
                       const text::TensorTypes& results) const override {
    text::Printeds values = values_of(printer, arguments, results);
    text::Printed* const slots = values.data() + 1;
    const text::Printeds initial(slots, slots + outputs);
    const auto region = [&](int routine) {
      return printer.region(results, [&](const text::Printeds& state) {
        std::ranges::copy(state, slots);
        routines[routine].print(printer, slots);
        return routine == test ? text::Printeds{slots[flag]} : text::Printeds(slots, slots + outputs);
      });
    };
    return printer.generic("while", initial, "", results, {region(test), region(body)});
  }

 private:
  class Fitted final : public ControlSchedule {
   public:
    Fitted(const Loop& loop, Device device, const List<Buffer>& operands) : ControlSchedule(loop, device, operands) {
      if (loop.turns_)
        turns_ = std::max<int64_t>(evaluate(*loop.turns_, loop.routines[body].sizes(operands.data())), 0);
    }

    void run(std::byte* const* slots, std::byte* scratch, int workers, const Options& options) const override {
      const Run run(*this, slots, scratch, workers, options);
      if (turns_) {
        for (int64_t turn = 0; turn < *turns_; ++turn) run.call(body);
      } else {
        for (run.call(test); run.read<bool>(flag); run.call(test)) run.call(body);
      }
    }

    std::string describe() const override {
      return turns_ ? join({*turns_, *turns_ == 1 ? " turn" : " turns"}) : "the host reads the condition at each turn";
    }

   private:
    std::optional<int64_t> turns_;
  };

  std::optional<Dim> turns_;
};

}  // namespace looping

PLAIT_API Arrays loop(const Symbols& symbols, const Arrays& state, const Nested& test, const Nested& body,
                      const std::optional<Dim>& turns) {
  const auto step = make<looping::Loop>(static_cast<int>(state.size()), turns);
  StepBuilder builder(state, symbols.all());
  for (int at = 0; const Array& initial : state) builder.start_as(at++, initial);
  const List<int> slots = slots_from(0, state.size());
  step->routines.push_back(builder.add("condition", test, slots, {ControlStep::flag}));
  step->routines.push_back(builder.add("body", body, slots, slots));
  return builder.call(step);
}

PLAIT_API Arrays repeat(const Symbols& symbols, const Dim& turns, const Arrays& state, const Arrays& constants,
                        Turn turn) {
  Arrays carried = state;
  carried.push_back(scalar(DType::i64, 0));
  Values models(carried.begin(), carried.end());
  const Nested test = nest_function(
      models, [&](const Values& given) { return Values{given.back().real() < scalar(DType::i64, turns)}; });

  models.insert(models.end(), constants.begin(), constants.end());
  Nested body = nest_function(models, [&](const Values& given) {
    const Arrays parts = flatten(given);
    const auto counter = parts.begin() + std::ssize(state);
    Arrays next = turn(*counter, Arrays(parts.begin(), counter), Arrays(counter + 1, parts.end()));
    next.push_back(*counter + 1);
    return Values(next.begin(), next.end());
  });
  body.captured.insert(body.captured.begin(), constants.begin(), constants.end());
  Arrays results = loop(symbols, carried, test, body, turns);
  results.pop_back();
  return results;
}

}  // namespace plait::detail::hlo::lowering
