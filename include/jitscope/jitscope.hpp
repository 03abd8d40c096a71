// RAII wrappers for the paired calls of jitscope.h, for C++17 and later. That header says where each call is
// allowed.
//
// Nothing here throws. A wrapper that can fail has status(), and its destructor undoes only what succeeded.

#ifndef JITSCOPE_JITSCOPE_HPP
#define JITSCOPE_JITSCOPE_HPP

#include <jitscope/jitscope.h>

#include <string_view>
#include <utility>

namespace jitscope {  // NOLINT(modernize-concat-nested-namespaces): also for hosts in C++17
inline namespace v0 {

inline jitscope_text text(std::string_view view) noexcept { return {view.data(), view.size()}; }

// Returns a zeroed struct of the API with its struct_size set.
template <class Struct>
Struct make() noexcept {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

// The base of the wrappers that cannot be copied or moved.
class Scope {
 public:
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 protected:
  Scope() = default;
  ~Scope() = default;
};

// Runs a recording, a perf map or a jitdump for as long as it exists.
class Output : Scope {
 public:
  explicit Output(jitscope_output kind = JITSCOPE_OUTPUT_RECORDING,
                  const jitscope_options* options = nullptr) noexcept
      : kind_(kind), status_(jitscope_start(kind, options)), owns_(status_ == JITSCOPE_OK) {}
  ~Output() { stop(); }

  // The result of jitscope_start or, after stop(), of jitscope_stop.
  jitscope_status status() const noexcept { return status_; }

  jitscope_status stop() noexcept {
    if (std::exchange(owns_, false)) status_ = jitscope_stop(kind_);
    return status_;
  }

  jitscope_output_state state() const noexcept {
    auto result = make<jitscope_output_state>();
    jitscope_get_state(kind_, &result);
    return result;
  }

 private:
  jitscope_output kind_;
  jitscope_status status_;
  bool owns_;
};

// Announces a chunk, and destroys it at the end. It is movable, and does not own the memory.
class Chunk {
 public:
  Chunk() = default;
  Chunk(const void* start, size_t size) noexcept
      : start_(reinterpret_cast<uint64_t>(start)), status_(jitscope_chunk_created(start_, size)) {}
  Chunk(Chunk&& other) noexcept
      : start_(other.start_), status_(std::exchange(other.status_, JITSCOPE_NOT_FOUND)) {}
  Chunk& operator=(Chunk other) noexcept {
    std::swap(start_, other.start_);
    std::swap(status_, other.status_);
    return *this;
  }
  ~Chunk() {
    if (status_ == JITSCOPE_OK) jitscope_chunk_destroyed(start_);
  }

  jitscope_status status() const noexcept { return status_; }

 private:
  uint64_t start_ = 0;
  jitscope_status status_ = JITSCOPE_NOT_FOUND;
};

// Announces a piece of code, and removes it at the end. It is movable, and does not own the memory.
class Code {
 public:
  Code() = default;
  explicit Code(const jitscope_code& code) noexcept
      : start_(code.start), size_(code.size), status_(jitscope_code_added(&code)) {}
  Code(Code&& other) noexcept
      : start_(other.start_), size_(std::exchange(other.size_, 0)), status_(other.status_) {}
  Code& operator=(Code&& other) noexcept {
    if (this == &other) return *this;
    // If the new code overlaps the old, it has already replaced it.
    if (other.start_ >= start_ + size_ || start_ >= other.start_ + other.size_) retire();
    start_ = other.start_;
    size_ = std::exchange(other.size_, 0);
    status_ = other.status_;
    return *this;
  }
  ~Code() { retire(); }

  jitscope_status status() const noexcept { return status_; }

  jitscope_status moved_to(const void* start) noexcept {
    const auto to = reinterpret_cast<uint64_t>(start);
    return jitscope_code_moved(std::exchange(start_, to), to, size_);
  }

 private:
  void retire() const noexcept {
    if (size_ != 0 && status_ != JITSCOPE_INVALID_ARGUMENT) jitscope_code_removed(start_, size_);
  }

  uint64_t start_ = 0;
  uint64_t size_ = 0;
  jitscope_status status_ = JITSCOPE_NOT_FOUND;
};

// Calls `callback(const jitscope_code_event&)` for each code event. The callback must not throw.
template <class Callback>
class Subscription : Scope {
 public:
  explicit Subscription(Callback callback, bool replay = false)
      : callback_(std::move(callback)), status_(jitscope_subscribe(forward, this, replay ? 1 : 0)) {}
  ~Subscription() { jitscope_unsubscribe(forward, this); }

  jitscope_status status() const noexcept { return status_; }

 private:
  static void forward(void* self, const jitscope_code_event* event) noexcept {
    static_cast<Subscription*>(self)->callback_(*event);
  }

  Callback callback_;
  jitscope_status status_;
};

// Sets the entry hook for as long as it exists.
class EntryHook : Scope {
 public:
  explicit EntryHook(jitscope_entry_hook hook) noexcept
      : status_(hook != nullptr ? jitscope_set_entry_hook(hook) : JITSCOPE_INVALID_ARGUMENT) {}
  ~EntryHook() {
    if (status_ == JITSCOPE_OK) jitscope_set_entry_hook(nullptr);
  }

  jitscope_status status() const noexcept { return status_; }

 private:
  jitscope_status status_;
};

// Reports one call in an interpreter. `id` is from jitscope_function_id.
class Call : Scope {
 public:
  explicit Call(uint32_t id) noexcept : id_(id) { jitscope_enter_inline(id_); }
  ~Call() { jitscope_leave_inline(id_); }

 private:
  uint32_t id_;
};

// Reports a collection that pauses the calling thread.
class Collection : Scope {
 public:
  explicit Collection(const char* kind, const char* reason = nullptr) noexcept {
    jitscope_gc_begin(kind != nullptr ? kind : "", reason);
  }
  ~Collection() { jitscope_gc_end(); }
};

// Chooses which objects to sample, for one thread at a time. If it could not allocate, it chooses none.
class Sampler : Scope {
 public:
  Sampler() noexcept : sampler_(jitscope_sampler_create()) {}
  ~Sampler() { jitscope_sampler_destroy(sampler_); }

  // See jitscope_sample.
  double sample(uint64_t size) noexcept { return sampler_ != nullptr ? jitscope_sample(sampler_, size) : 0; }

 private:
  jitscope_sampler* sampler_;
};

// Puts a span on the calling thread's timeline.
class Span : Scope {
 public:
  explicit Span(const char* name, const char* detail = nullptr) noexcept {
    jitscope_span_begin(name != nullptr ? name : "", detail);
  }
  ~Span() { jitscope_span_end(); }
};

// While this exists, code that the calling thread adds counts as older than the recording.
class ExistingCode : Scope {
 public:
  ExistingCode() noexcept { jitscope_existing_code_begin(); }
  ~ExistingCode() { jitscope_existing_code_end(); }
};

}  // namespace v0
}  // namespace jitscope

#endif
