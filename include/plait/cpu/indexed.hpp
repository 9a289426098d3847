// The leaves that work with addresses and not with a block: moves, gathers and integer formulas.
#pragma once

#include <cstdint>

#include <plait/cpu/routine.hpp>

namespace plait::detail::cpu {

void run_indexed(const Routine& routine, const Action& action, const BlockCall& call);

}  // namespace plait::detail::cpu
