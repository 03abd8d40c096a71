#include "dart/code/awaiters.h"

#include <atomic>
#include <string>

#include "common/awaiters.h"
#include "dart/engine/vm.h"

namespace jitscope::dart {
namespace {

using runtimes::Continuation;

// The class ids of the tested versions, and their fields as indexes of words.
constexpr uint32_t kFunctionClass = 7;
constexpr uint32_t kClosureDataClass = 9;
constexpr uint32_t kContextClass = 29;
constexpr uint32_t kClosureClass = 57;
constexpr uint32_t kSuspendStateClass = 78;

constexpr size_t kCodeOwner = 7;
constexpr size_t kFunctionData = 6;
constexpr size_t kFunctionKind = 13;
constexpr uint64_t kAsyncKind = 1 << 14;
constexpr size_t kClosureDataLink = 4;
constexpr size_t kClosureFunction = 4;
constexpr size_t kClosureContext = 5;  // Or the receiver of a tear-off.
constexpr size_t kContextParent = 2;
constexpr size_t kContextVariables = 3;
constexpr size_t kStatePc = 2;  // These three are one higher in the JIT.
constexpr size_t kStateResult = 3;
constexpr size_t kStateCallback = 4;

// The classes of dart:async get their ids at run time, so they are told apart by their shape.
constexpr size_t kFirstField = 2;  // After the header and the type arguments.
constexpr size_t kFutureListeners = 4;
constexpr uint64_t kFutureChained = 4;  // From this state on, a Future has no listeners.
constexpr size_t kListenerResult = 3;
constexpr size_t kListenerState = 4;
constexpr size_t kListenerCallback = 5;
constexpr size_t kListenerWords = 8;
constexpr size_t kIteratorFuture = 3;

constexpr size_t kMaxLinks = 8;

std::atomic<bool> is_wanted = false;

// Another thread may be collecting, so nothing is read directly.
uint64_t word_of(const jitscope_frame& frame, uint64_t object, size_t index) {
  uint64_t value = 0;
  const bool is_read =
      (object & 1) != 0 && frame.read(&frame, object - 1 + index * sizeof value, &value, sizeof value) != 0;
  return is_read ? value : 0;
}

// An object that the scavenger has just copied keeps its fields, but has the copy's address for a header.
uint64_t header_of(const jitscope_frame& frame, uint64_t object) {
  const uint64_t header = word_of(frame, object, 0);
  return (header & 1) != 0 ? word_of(frame, header, 0) : header;
}

uint32_t class_in(uint64_t header) { return static_cast<uint32_t>(header) >> 12; }
size_t words_in(uint64_t header) { return 2 * (header >> 8 & 15); }

// For the states of dart:async, which are small. They have a tag only in the JIT.
bool is_integer(uint64_t word) { return word < 256; }

class FutureHeap {
 public:
  FutureHeap(const jitscope_frame& frame, bool is_precompiled)
      : frame_(frame), shift_(is_precompiled ? 0 : 1) {}

  uint64_t future_of_state(uint64_t state) const {
    return is(state, kSuspendStateClass) ? future_behind(word(state, kStateResult + shift_)) : 0;
  }

  uint64_t newest_listener(uint64_t future) const {
    return word(future, kFirstField) >> shift_ < kFutureChained ? listener(word(future, kFutureListeners))
                                                                : 0;
  }

  uint64_t older_listener(uint64_t newer) const { return listener(word(newer, kFirstField)); }

  Continuation continuation_of(uint64_t waiting) const {
    const uint64_t result = word(waiting, kListenerResult);
    const uint64_t link = follow_links(word(waiting, kListenerCallback));
    if (!is(link, kSuspendStateClass)) return {.promise = future_behind(link != 0 ? link : result)};
    const uint64_t pc = word(link, kStatePc + shift_);
    return {pc != 0 ? pc - 1 : 0, future_of_state(link)};
  }

 private:
  uint64_t word(uint64_t object, size_t index) const { return word_of(frame_, object, index); }
  bool is(uint64_t object, uint32_t id) const { return class_in(header_of(frame_, object)) == id; }

  uint64_t listener(uint64_t object) const {
    return words_in(header_of(frame_, object)) == kListenerWords && is_integer(word(object, kListenerState))
               ? object
               : 0;
  }

  // 0 if the closure has no link.
  uint64_t link_of(uint64_t closure) const {
    constexpr uint64_t kNoLink = 0xff;
    const uint64_t function = word(closure, kClosureFunction);
    uint64_t context = word(closure, kClosureContext);
    if (!is(context, kContextClass)) return 0;
    // The usual one is an await's own, which takes fewer reads to see.
    if (const uint64_t state = word(context, kContextVariables);
        is(state, kSuspendStateClass) && word(state, kStateCallback + shift_) == closure)
      return state;
    const uint64_t data = word(function, kFunctionData);
    if (!is(data, kClosureDataClass)) return 0;
    const uint64_t link = word(data, kClosureDataLink) >> 2;
    if ((link & kNoLink) == kNoLink) return 0;
    for (uint64_t depth = link & kNoLink; depth > 0; --depth) context = word(context, kContextParent);
    return word(context, kContextVariables + (link >> 8 & kNoLink));
  }

  // The first object on the way that is no closure, or 0.
  uint64_t follow_links(uint64_t callback) const {
    if (!is(callback, kClosureClass)) return 0;
    for (size_t i = 0; i < kMaxLinks; ++i) {
      callback = link_of(callback);
      if (!is(callback, kClosureClass)) return callback;
    }
    return 0;
  }

  // A Future's first field is its state, an integer. That of a completer leads to its Future. From an async*
  // function, first fields lead to its controller, its subscription and the subscription's callback.
  uint64_t future_behind(uint64_t object) const {
    for (size_t i = 0; i < kMaxLinks; ++i) {
      const uint64_t header = header_of(frame_, object);
      if (class_in(header) == kClosureClass) {
        const uint64_t link = follow_links(object);
        object = link != 0 ? link : future_of_iterator(word(object, kClosureContext));
      } else if (words_in(header) <= kFirstField) {
        break;
      } else if (const uint64_t first = word(object, kFirstField); !is_integer(first)) {
        object = first;
      } else {
        return words_in(header) > kFutureListeners ? object : 0;
      }
    }
    return 0;
  }

  // `await for` listens with a method of a _StreamIterator, whose first field is the subscription.
  uint64_t future_of_iterator(uint64_t receiver) const {
    const uint64_t callback = word(word(receiver, kFirstField), kFirstField);
    const bool is_iterator = is(callback, kClosureClass) && word(callback, kClosureContext) == receiver;
    return is_iterator ? word(receiver, kIteratorFuture) : 0;
  }

  const jitscope_frame& frame_;
  size_t shift_;  // Of the fields of a state, and of the bits of an integer.
};

}  // namespace

void look_for_awaiters(std::string_view version) {
  const bool is_known = is_tested_version(version);
  if (!is_known) runtimes::refuse_awaiters(unknown_version(version));
  is_wanted = is_known && jitscope_wants_awaiters() != 0;
  if (is_wanted) runtimes::prepare_awaiters();
}

bool are_awaiters_wanted() { return is_wanted; }

bool is_async_code(const jitscope_frame& frame, uint64_t code) {
  const uint64_t owner = word_of(frame, code, kCodeOwner);
  return class_in(header_of(frame, owner)) == kFunctionClass &&
         (word_of(frame, owner, kFunctionKind) & kAsyncKind) != 0;
}

void add_awaiters(jitscope_frame& frame, uint64_t state, bool is_precompiled) {
  FutureHeap heap(frame, is_precompiled);
  runtimes::follow_awaiters(frame, heap, heap.future_of_state(state));
}

}  // namespace jitscope::dart
