#include "arrays.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include <plait/core/transfer.hpp>

#include "folder.hpp"

namespace plait::cli {
namespace {

using namespace detail;
using Kind = io::NpyType::Kind;

io::NpyType npy_type(const hlo::Port& port) {
  const hlo::Primitive primitive = port.type.primitive();
  if (is_complex(primitive)) return {port.stored, Kind::complex};
  const bool is_plain = port.stored != DType::u8 || primitive == hlo::Primitive::ui8;
  return {port.stored, is_plain ? Kind::plain : Kind::opaque_byte};
}

std::string type_name(io::NpyType type) {
  if (type.kind == Kind::opaque_byte) return "one of the 1-byte types of ml_dtypes";
  return type.kind == Kind::complex ? join({"complex<", name_of(type.stored), ">"}) : name_of(type.stored);
}

/// As Python spells it.
std::string numpy_name(const hlo::Port& port) {
  const hlo::PrimitiveFacts& facts = facts_of(port.type.primitive());
  if (port.stored == DType::boolean) return "bool";
  if (port.stored == DType::bf16) return "ml_dtypes.bfloat16";
  const char* kind = is_complex(port.type.primitive())  ? "complex"
                     : is_float(port.type.primitive())  ? "float"
                     : is_signed(port.type.primitive()) ? "int"
                                                        : "uint";
  if (npy_type(port).kind != Kind::opaque_byte) return join({"np.", kind, facts.bits});
  std::string format(facts.name.substr(2));
  for (char& letter : format) letter = static_cast<char>(std::tolower(letter));
  return join({"ml_dtypes.", kind, facts.bits, facts.family == hlo::Family::floating ? "_" + format : ""});
}

bool has_shape(const Shape& shape, const hlo::Type& type) {
  bool agrees = shape.size() == type.rank();
  for (int axis = 0; agrees && axis < shape.size(); ++axis) {
    agrees = type.size(axis) == hlo::dynamic || type.size(axis) == shape[axis];
  }
  return agrees;
}

}  // namespace

std::string wrong_count(std::string_view model, Ports ports, std::size_t given) {
  return join({model, " takes ", ports.size(), ports.size() == 1 ? " argument" : " arguments", ", but got ", given});
}

std::string missing_argument(Ports ports, std::size_t number) {
  return join({"; argument ", number, ", ", to_string(ports[number].type), ", is missing"});
}

bool fits(const io::NpyHeader& header, const hlo::Port& port) {
  return header.type == npy_type(port) && has_shape(header.shape, port.type);
}

ElementsRef read_argument(io::Input& input, Ports ports, std::size_t number) {
  const hlo::Port& port = ports[number];
  io::NpyReader reader(input);
  const io::NpyHeader& header = reader.header();
  const std::string wanted = join({", but argument ", number, " is ", to_string(port.type)});
  if (header.type != npy_type(port)) {
    fail({"it holds ", type_name(header.type), wanted, "; save array.astype(", numpy_name(port), ") instead"});
  }
  if (!has_shape(header.shape, port.type)) fail({"its shape is ", to_string(header.shape), wanted});
  ElementsRef elements = allocate(port.stored, header.stored_shape());
  reader.read_elements(elements->buffer.data);
  return elements;
}

Arrays read_inputs(const std::vector<std::string>& files, Ports ports, Device device) {
  Arrays inputs;
  for (std::size_t number = 0; number < files.size(); ++number) {
    const auto read = [&] {
      io::InputFile file(files[number]);
      return read_argument(file, ports, number);
    };
    inputs.push_back(moved(io::concerning(files[number], read), device));
  }
  return inputs;
}

ElementsRef moved(const ElementsRef& elements, Device device) {
  if (device.is_cpu() || elements->buffer.shape.empty()) return elements;
  ElementsRef copy = allocate(elements->buffer.type, elements->buffer.shape, nullptr, device);
  transfer(*elements, *copy, nullptr);
  return copy;
}

Ref<const hlo::Loaded> with_weights(Ref<const hlo::Loaded> model, Arrays weights, const Options& options) {
  // Work on smaller constants costs less than planning again.
  constexpr int64_t smallest_weight = 1 << 12;
  const auto is_weight = [](const ElementsRef& constant) { return constant->count >= smallest_weight; };
  if (weights.empty() && std::ranges::none_of(model->lowered().constants, is_weight)) return model;
  return make<const hlo::Loaded>(*model, std::move(weights), options);
}

std::vector<Actual> actuals_of(const Arrays& arguments) {
  std::vector<Actual> actuals;
  for (const ElementsRef& argument : arguments) actuals.push_back({.buffer = &argument->buffer});
  return actuals;
}

void write_array(io::OutputFile& file, const Elements& elements, const hlo::Port& port) {
  const Shape& stored = elements.buffer.shape;
  io::write_npy(file, npy_type(port), std::span(stored.begin(), stored.begin() + port.type.rank()),
                elements.buffer.data);
}

void write_results(const std::string& folder, const Arrays& results, Ports ports) {
  Folder made(folder);
  std::deque<io::OutputFile> files;
  const auto path_of = [&](std::size_t number) {
    return (std::filesystem::path(folder) / join({number, ".npy"})).string();
  };
  for (const ElementsRef& result : results) {
    const hlo::Port& port = ports[files.size()];
    const ElementsRef elements = on_host(*result);
    const std::string path = path_of(files.size());
    io::concerning(path, [&] {
      write_array(files.emplace_back(path), *elements, port);
      files.back().finish();
    });
  }
  for (std::size_t number = 0; number < files.size(); ++number) {
    io::concerning(path_of(number), [&] { files[number].commit(); });
  }
  made.keep();
}

}  // namespace plait::cli
