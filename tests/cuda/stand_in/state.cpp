#include "state.hpp"

#include <cstdio>

namespace stand_in {
namespace {

std::mutex mutex;

template <class T>
void read_switch(const std::string& name, T& value) {
  if (const char* text = std::getenv(("PLAIT_STAND_IN_" + name).c_str())) value = static_cast<T>(std::atoll(text));
}

Control* from_environment() {
  auto* control = new Control;
  read_switch("DEVICES", control->devices);
  read_switch("CAPABILITY", control->capability);
  read_switch("DRIVER_VERSION", control->driver_version);
  read_switch("MEMORY", control->memory);
  read_switch("IDLE", control->idle);
  read_switch("FAILURE", control->failure);
  if (const char* name = std::getenv("PLAIT_STAND_IN_FAIL")) control->failing = name;
  return control;
}

}  // namespace

Control& state() {
  static Control* const control = from_environment();
  return *control;
}

Call::Call(const char* name) : lock_(mutex) {
  Control& control = state();
  if (!control.idle) ++control.calls[name];
  if (!control.failing.empty() && control.failing == name) injected_ = control.failure;
  const bool is_due = control.countdown == 1;
  if (control.countdown > 0) --control.countdown;
  if (is_due) {
    control.failed = name;
    injected_ = control.failure;
  }
}

void complain(const std::string& message) { std::fprintf(stderr, "stand-in: %s\n", message.c_str()); }

extern "C" Control* stand_in_control() { return &state(); }

}  // namespace stand_in
