// What a program may hold. More is refused, so later passes may recurse over regions, tuples and attributes.
#pragma once

#include <cstdint>

namespace plait::detail::hlo {

/// Regions, types and attributes inside one another, counted together, through aliases too.
inline constexpr int max_nesting = 100;
inline constexpr int max_type_rank = 64;
/// The product of a tensor's known sizes, any zeros left out.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 56;
/// The types and attributes that one alias takes from others. It could otherwise double in size with each line.
inline constexpr std::int64_t max_alias_parts = 1 << 16;
/// Dense elements that are read as a list of settings. A splat could otherwise ask for any amount of memory.
inline constexpr std::int64_t max_settings = 1 << 20;
/// Of a file, which is held in memory while it is read.
inline constexpr std::int64_t max_file_bytes = std::int64_t{1} << 35;

// Calls are inlined, so a short text could ask for any amount of these.

/// Calls and regions inside one another.
inline constexpr int max_call_depth = 200;
inline constexpr std::int64_t max_ops = 1'000'000;
/// Those that lowering makes, whether or not a result needs them.
inline constexpr std::int64_t max_nodes = 2'000'000;

}  // namespace plait::detail::hlo
