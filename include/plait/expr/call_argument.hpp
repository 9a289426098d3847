// What a call of a Function passes, converted at the caller's line.
#pragma once

#include <plait/expr/tensor.hpp>
#include <plait/runtime/engine.hpp>

namespace plait::detail {

/// The element type of a parameter in a signature: `Tensor<T>` and `T` both mean T. `Dim` means a size.
template <class P>
using ParameterOf = typename Adopted<P, std::remove_cvref_t<P>>::Type;

/// It lives until the call ends. It may point into itself, and so cannot move.
class CallArgumentBase {
 public:
  CallArgumentBase(const CallArgumentBase&) = delete;
  CallArgumentBase& operator=(const CallArgumentBase&) = delete;

  /// Null unless it is an expression that waits to be told a device and a stream.
  const NodeRef& pending() const { return pending_; }
  /// Null while it is pending.
  const Buffer* buffer() const { return buffer_; }
  void evaluate(Device otherwise, const Options& options) const;

  /// An int64_t in a signature may stand for a size or for a tensor of rank 0: `parameter` tells which.
  Actual actual(const Parameter& parameter) const;

 protected:
  explicit CallArgumentBase(const Elements& elements) : buffer_(&elements.buffer) {}
  template <AnyLazy X>
  CallArgumentBase(std::in_place_t /*tag*/, const X& expression) {
    if (try_direct(expression, evaluated_)) {
      buffer_ = &evaluated_->buffer;
    } else {
      pending_ = node_of(expression);
    }
  }
  explicit CallArgumentBase(Scalar scalar) : scalar_(scalar) {
    buffer_ = &scalar_buffer_.emplace(Buffer{scalar.type, reinterpret_cast<std::byte*>(&scalar_.bits), {}, {}});
  }
  ~CallArgumentBase() = default;

 private:
  NodeRef pending_;
  mutable const Buffer* buffer_ = nullptr;
  mutable ElementsRef evaluated_;
  Scalar scalar_;
  std::optional<Buffer> scalar_buffer_;
};

template <class T>
class CallArgument : public CallArgumentBase {
 public:
  template <LazyOf<T> X>
    requires InMemory<X>
  CallArgument(const X& x) : CallArgumentBase(Inside::elements(x)) {}
  /// An expression is evaluated first.
  template <LazyOf<T> X>
  CallArgument(const X& x) : CallArgumentBase(std::in_place, x) {}
  template <PlainFor<T> X>
  CallArgument(X value) : CallArgumentBase(Scalar::of(adopt<T>("call", value))) {}
  template <PlainFor<T> X>
    requires ComplexElement<T>
  CallArgument(X value) : CallArgumentBase(std::in_place, Expr<T>(value)) {}
  template <WrongFor<T> X>
  CallArgument(const X&) PLAIT_WRONG_TYPE;
};

template <>
class CallArgument<Dim> : public CallArgumentBase {
 public:
  template <Whole I>
  CallArgument(I size) : CallArgumentBase(Scalar::of(adopt<int64_t>("call", size))) {}
  CallArgument(const Dim& size) : CallArgumentBase(Scalar::of(size.value())) {}
  template <class X>
    requires(Lazy<X> || Fractional<X>)
  CallArgument(const X&) PLAIT_REFUSE("a size_arg takes an integer");
};

}  // namespace plait::detail
