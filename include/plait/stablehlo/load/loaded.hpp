// A lowered program with its plan: what the door and the `plait` command call.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include <plait/runtime/engine.hpp>
#include <plait/runtime/executable.hpp>
#include <plait/stablehlo/lower/lower.hpp>

namespace plait::detail::hlo {

/// A whole file, or the start of one that is no text. Throws with the path and the system's reason.
std::string read_file(const std::string& path);

/// Reads and verifies.
std::shared_ptr<const Module> read_verified(std::string_view text, std::string_view file, int first_line = 1);

/// It takes a buffer for each of `lowered().arguments`, and gives each of `lowered().results`.
class Loaded final : public Compiled {
 public:
  /// Lowers and plans. A call runs where its arguments and destinations live, or on `device` if none has a say.
  Loaded(std::shared_ptr<const Module> module, LowerOptions options, Device device = {});
  /// `unbound` without its last arguments, which have `values`. Work on them and on its own constants is done once.
  /// Before that, and once they are known to fit, it calls `let_go`.
  Loaded(const Loaded& unbound, List<ElementsRef> values, const Options& options = {}, Callback<void()> let_go = [] {});
  ~Loaded() override;

  /// Whether the shapes of the results depend on the elements of that argument.
  bool holds_sizes(int argument) const;

  /// Throws, in the name of `op`, if it came from binding.
  void check_unbound(const char* op) const;

  const std::shared_ptr<const Module>& module() const { return module_; }
  const LowerOptions& options() const { return options_; }
  Device device() const { return device_; }
  const Lowered& lowered() const { return lowered_; }

  void call(std::span<const Actual> actuals, Destinations destinations, const Options& options) const override;
  void call_reference(std::span<const Actual> actuals, Destinations destinations,
                      const Options& options) const override;
  Explanation explain() const override;
  Explanation explain(std::span<const Actual> actuals, const Options& options) const override;

  /// Those of a call on `actuals`. Throws unless the program takes them.
  List<Shape> result_shapes(std::span<const Actual> actuals) const;

 private:
  /// The constants on one GPU.
  struct Copy {
    Device device;
    List<ElementsRef> constants;
    const Copy* next = nullptr;
  };

  const List<ElementsRef>& constants_on(Device device) const;
  /// Fills in the workspace.
  void gather(std::span<const Actual> actuals, Workspace& workspace) const;
  Ref<const BoundCall> bind(std::span<const Actual> actuals, Workspace& workspace, Destinations destinations) const;
  /// The value of each symbol. Throws unless the arguments fit the program.
  Sizes solve(const Workspace& workspace) const;

  std::shared_ptr<const Module> module_;
  LowerOptions options_;
  Device device_;
  bool is_bound_ = false;
  Lowered lowered_;
  Ref<const Executable> executable_;
  mutable std::atomic<const Copy*> copies_ = nullptr;
};

}  // namespace plait::detail::hlo
