// The engine's growable array.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <utility>

#include <plait/core/config.hpp>

namespace plait::detail {

/// What the engine needs of std::vector, with `int` sizes. It has a few dozen element types in every file that includes
/// Plait, and std::vector's layers of helpers would be most of the time that the engine takes to compile.
template <class T>
class List {
 public:
  using value_type = T;

  List() = default;
  explicit List(int count, const T& item = T()) : List() { resize(count, item); }
  List(std::initializer_list<T> items) : List() { extend(items.begin(), items.end()); }
  List(const T* first, const T* last) : List() { extend(first, last); }
  List(const List& other) : List() { extend(other.begin(), other.end()); }
  List(List&& other) noexcept { swap(other); }
  // Not one by value: g++ would then take the assignment of a struct with a list for noexcept, though it copies.
  List& operator=(const List& other) { return *this = List(other); }  // NOLINT(bugprone-unhandled-self-assignment)
  List& operator=(List&& other) noexcept {
    List(static_cast<List&&>(other)).swap(*this);
    return *this;
  }
  __attribute__((noinline)) ~List() {
    clear();
    ::operator delete(static_cast<void*>(items_));
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  const T* begin() const { return items_; }
  T* end() { return items_ + size_; }
  const T* end() const { return items_ + size_; }
  T& operator[](int index) { return items_[index]; }
  const T& operator[](int index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  /// Returns the index of the new item.
  __attribute__((noinline)) int push_back(T item) {
    if (size_ == capacity_) reserve(capacity_ == 0 ? 4 : 2 * capacity_);
    new (static_cast<void*>(items_ + size_)) T(static_cast<T&&>(item));
    return size_++;
  }
  void pop_back() { items_[--size_].~T(); }

  /// The range must not lie in this list.
  __attribute__((noinline)) void extend(const T* first, const T* last) {
    for (; first != last; ++first) push_back(*first);
  }
  void insert(int index, T item) {
    for (int at = push_back(static_cast<T&&>(item)); at > index; --at) std::swap(items_[at], items_[at - 1]);
  }
  void erase(int index) {
    for (int at = index + 1; at < size_; ++at) items_[at - 1] = static_cast<T&&>(items_[at]);
    pop_back();
  }
  /// Keeps the capacity, so a list that is reused stops allocating.
  void clear() {
    while (size_ > 0) pop_back();
  }
  __attribute__((noinline)) void resize(int count, T item = T()) {
    reserve(count);
    while (size_ > count) pop_back();
    while (size_ < count) push_back(item);
  }
  __attribute__((noinline)) void reserve(int count) {
    if (count <= capacity_) return;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
    T* larger = static_cast<T*>(::operator new(static_cast<std::size_t>(count) * sizeof(T)));
    for (int at = 0; at < size_; ++at) {
      new (static_cast<void*>(larger + at)) T(static_cast<T&&>(items_[at]));
      items_[at].~T();
    }
    ::operator delete(static_cast<void*>(items_));
    items_ = larger;
    capacity_ = count;
  }

  /// The index of the first item equal to `item`, or -1.
  int find(const T& item) const {
    for (int at = 0; at < size_; ++at) {
      if (items_[at] == item) return at;
    }
    return -1;
  }
  bool contains(const T& item) const { return find(item) >= 0; }

  bool operator==(const List& other) const {
    if (size_ != other.size_) return false;
    for (int at = 0; at < size_; ++at) {
      if (!(items_[at] == other.items_[at])) return false;
    }
    return true;
  }

 private:
  void swap(List& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* items_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
};

}  // namespace plait::detail
