// Shared ownership with the count inside the object.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <utility>

#include <plait/core/config.hpp>

namespace plait::detail {

/// The base of whatever a Ref owns. A copy starts with no owners.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted& /*other*/) {}
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  bool has_one_owner() const { return owners_.load(std::memory_order_acquire) == 1; }
  void retain() const { owners_.fetch_add(1, std::memory_order_relaxed); }
  __attribute__((noinline)) void release() const {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

 private:
  mutable std::atomic<std::ptrdiff_t> owners_{0};
};

/// Like std::shared_ptr, but one word wide: an expression holds one for each tensor that it reads.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  template <class U>
    requires std::convertible_to<U*, T*>
  Ref(const Ref<U>& other) : Ref(other.get()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  // The object is kept as its base, so that a Ref to a type that is only declared can be copied and destroyed.
  T* get() const { return static_cast<T*>(const_cast<Counted*>(object_)); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  const Counted* object_ = nullptr;
};

/// For a static that is never destroyed: other threads, and the user's destructors, may use it while the process ends.
/// It is built first, so that a failure on the way leaks nothing.
template <class T>
const T* forever(T value) {
  return new T(std::move(value));
}

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace plait::detail
