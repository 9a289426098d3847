// A program's arguments from NumPy's files, and its results to them. A standalone project has this file too.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <plait/io/npy_file.hpp>
#include <plait/stablehlo/load/loaded.hpp>

namespace plait::cli {

using Ports = std::span<const detail::hlo::Port>;
using Arrays = detail::List<detail::ElementsRef>;

/// "model.mlir takes 2 arguments, but got 1"
std::string wrong_count(std::string_view model, Ports ports, std::size_t given);
/// "; argument 1, tensor<f32>, is missing"
std::string missing_argument(Ports ports, std::size_t number);

bool fits(const detail::io::NpyHeader& header, const detail::hlo::Port& port);
/// From a .npy file, onto the CPU. Throws unless it fits.
detail::ElementsRef read_argument(detail::io::Input& input, Ports ports, std::size_t number);
/// The first arguments.
Arrays read_inputs(const std::vector<std::string>& files, Ports ports, Device device);

/// A scalar stays on the host, where it may be read as a size.
detail::ElementsRef moved(const detail::ElementsRef& elements, Device device);

/// The model without its last arguments, which are constants. It may also have weights in its text.
detail::Ref<const detail::hlo::Loaded> with_weights(detail::Ref<const detail::hlo::Loaded> model, Arrays weights,
                                                    const Options& options = {});

/// They refer to the arrays.
std::vector<detail::Actual> actuals_of(const Arrays& arguments);

void write_array(detail::io::OutputFile& file, const detail::Elements& elements, const detail::hlo::Port& port);
/// Writes all of 0.npy, 1.npy and so on, or leaves everything as it was.
void write_results(const std::string& folder, const Arrays& results, Ports ports);

}  // namespace plait::cli
