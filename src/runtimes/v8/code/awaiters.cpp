#include "v8/code/awaiters.h"

#include <array>
#include <atomic>
#include <utility>

#include "common/awaiters.h"
#include "v8/engine/engine.h"
#include "v8/engine/machine_code.h"

namespace jitscope::v8 {
namespace {

using runtimes::Continuation;

// The same in every version that has a Layout, up to V8 15.0.
constexpr int kPromiseReactions = 24;
constexpr int kCapabilityPromise = 8;
constexpr int kRequestPromise = 32;
constexpr int kGeneratorClosure = 24;
constexpr int kGeneratorOffset = 48;
constexpr int kGeneratorState = 64;
constexpr int kGeneratorResult = 80;  // Its promise, or the queue of an async generator.
constexpr int kContextExtension = 32;
constexpr int kContextCapability = 40;  // In the callbacks of Promise.all and its like.
constexpr int kContextPromise = 32;     // In a promise's own resolve function.
constexpr int32_t kExecuting = -2;

// From the start of a reaction's list field.
constexpr int kFulfilHandler = 16;
constexpr int kReactionResult = 24;

// From the frame pointer.
constexpr int kFrameContext = -8;
constexpr int kJobResult = -16;

// Each of these builtins calls the program once. The first ones resume an async function, and the last two
// run a callback of `then` or `catch`.
constexpr size_t kResumers = 4;
constexpr std::array<std::string_view, kResumers + 2> kCallers = {
    "AsyncFunctionAwaitResolveClosure",  "AsyncFunctionAwaitRejectClosure",
    "AsyncGeneratorAwaitResolveClosure", "AsyncGeneratorAwaitRejectClosure",
    "PromiseFulfillReactionJob",         "PromiseRejectReactionJob"};

struct Shapes {
  const Layout* layout = nullptr;
  std::array<uint64_t, kCallers.size()> call_ends{};  // In the block of builtins.
  int closure_context = 0;
  int reaction_list = 0;
  // Instance types.
  int promise = 0;
  int reaction = 0;
  int capability = 0;
  int request = 0;
  int closure = 0;
  int async_function = 0;
  int async_generator = 0;
  int await_context = 0;
};

Shapes shapes;
std::atomic<bool> is_on = false;

// What has been read about maps and functions, which only a full collection moves. Any thread may use it: a
// torn or outdated entry fails its check.
class OldObjects {
 public:
  template <class Read>
  uint64_t get(Tagged object, Read read) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t key = (object ^ epoch_ << 48) * kGoldenRatio;
    Entry& entry = entries_[(object * kGoldenRatio >> 32) % entries_.size()];
    if (const uint64_t value = entry.value; (entry.check ^ value) == key) return value;
    const uint64_t value = read();
    entry.value = value;
    entry.check = key ^ value;
    return value;
  }

  void forget() {
    if (++epoch_ % (1U << 16) != 0) return;
    for (Entry& entry : entries_) entry.check = 0;
  }

 private:
  struct Entry {
    std::atomic<uint64_t> check;
    std::atomic<uint64_t> value;
  };

  std::atomic<uint64_t> epoch_;
  std::array<Entry, 1024> entries_;
};

constinit OldObjects old_objects{};

// Reads the heap in a signal handler, which may have interrupted a collection.
class PromiseHeap {
 public:
  explicit PromiseHeap(const jitscope_frame& frame) : frame_(frame) {}

  // The promise of the async function that this frame has resumed.
  Tagged resumed_promise() {
    const Thing generator = generator_in(thing(word(frame_.fp + kFrameContext)));
    if (integer(generator, kGeneratorState) != kExecuting) return 0;
    read_ = frame_.read_live;  // The frame is a real one, so all that it leads to is alive.
    return promise_of(generator);
  }

  // The promise that gets the result of the callback that this frame has called.
  Tagged job_promise() {
    const Tagged promise = promise_in(thing(word(frame_.fp + kJobResult)));
    read_ = frame_.read_live;
    return promise;
  }

  Tagged newest_listener(Tagged promise) { return as(field({promise}, kPromiseReactions), shapes.reaction); }
  Tagged older_listener(Tagged reaction) {
    return as(field({reaction}, shapes.reaction_list), shapes.reaction);
  }

  Continuation continuation_of(Tagged reaction) {
    const Thing handler = field({reaction}, shapes.reaction_list + kFulfilHandler);
    if (handler.type == shapes.closure) {
      const Thing context = field(handler, shapes.closure_context);
      if (const Thing generator = generator_in(context); generator.tagged != 0)
        return {position_of(generator), promise_of(generator)};
      if (is_builtin(handler)) {
        if (const Tagged promise = promise_settled_by(context)) return {.promise = promise};
      }
    }
    return {.promise = promise_in(field({reaction}, shapes.reaction_list + kReactionResult))};
  }

 private:
  struct Thing {
    Tagged tagged = 0;
    int type = -1;
  };

  static bool is_pointer(Tagged value) { return (value & 3) == 1; }
  static Tagged as(Thing found, int type) { return found.type == type ? found.tagged : 0; }

  Tagged word(uint64_t address) const {
    Tagged value = 0;
    return read_(&frame_, address, &value, sizeof value) != 0 ? value : 0;
  }

  Tagged word(Thing object, int offset) const {
    return object.tagged != 0 ? word(object.tagged - 1 + offset) : 0;
  }
  int32_t integer(Thing object, int offset) const { return static_cast<int32_t>(word(object, offset) >> 32); }
  Thing field(Thing object, int offset) const { return thing(word(object, offset)); }

  // An object that the collector has just copied keeps its fields, but has the copy's address for a map.
  Thing thing(Tagged value) const {
    Tagged map = is_pointer(value) ? word(value - 1) : 0;
    if (map != 0 && map % sizeof map == 0) map = word(map);
    if (!is_pointer(map)) return {};
    return {value, static_cast<uint16_t>(
                       old_objects.get(map, [&] { return word({map}, offset::kMapInstanceType); }))};
  }

  Thing generator_in(Thing context) const {
    const Thing found = context.type == shapes.await_context ? field(context, kContextExtension) : Thing();
    return found.type == shapes.async_function || found.type == shapes.async_generator ? found : Thing();
  }

  Tagged promise_in(Thing result) const {
    return as(result.type == shapes.capability ? field(result, kCapabilityPromise) : result, shapes.promise);
  }

  Tagged promise_of(Thing generator) const {
    const Thing result = field(generator, kGeneratorResult);
    return as(result.type == shapes.request ? field(result, kRequestPromise) : result, shapes.promise);
  }

  // For the context of a builtin. The shortest has only one variable.
  Tagged promise_settled_by(Thing context) const {
    constexpr int32_t kSlotsWithCapability = 4;
    if (const Tagged promise = as(field(context, kContextPromise), shapes.promise)) return promise;
    if (integer(context, offset::kLength) < kSlotsWithCapability) return 0;
    const Thing capability = field(context, kContextCapability);
    return capability.type == shapes.capability ? promise_in(capability) : 0;
  }

  Tagged bytecode_of(Thing closure) const {
    const Tagged function = word(closure, shapes.layout->closure_function);
    if (!is_pointer(function)) return 0;
    return old_objects.get(function, [&] {
      Thing data = field({function}, offset::kFunctionData);
      if (data.type == shapes.layout->types.code) data = field(data, shapes.layout->code_data);
      return as(data, shapes.layout->types.bytecode);
    });
  }

  bool is_builtin(Thing closure) const {
    const Tagged function = word(closure, shapes.layout->closure_function);
    return is_pointer(function) && !is_pointer(word({function}, offset::kFunctionData));
  }

  // The offset counts from the tagged pointer.
  uint64_t position_of(Thing generator) const {
    const Tagged bytecode = bytecode_of({word(generator, kGeneratorClosure)});
    return bytecode != 0 ? bytecode + integer(generator, kGeneratorOffset) : 0;
  }

  const jitscope_frame& frame_;
  decltype(jitscope_frame::read) read_ = frame_.read;
};

// Returns false if this build lacks something.
bool find_shapes(const Layout& layout, uint64_t builtins_start,
                 const std::function<std::span<const uint8_t>(std::string_view)>& code_of) {
  bool is_complete = std::pair(layout.major, layout.minor) <= std::pair(15U, 0U);
  const auto constant = [&](const std::string& name) {
    const std::optional<int> value = debug_constant(name);
    is_complete = is_complete && value;
    return value.value_or(0);
  };
  shapes = {.layout = &layout,
            .closure_context = constant("class_JSFunction__context__Context"),
            .reaction_list = layout.major < 12 ? 8 : 16,
            .promise = constant("type_JSPromise__JS_PROMISE_TYPE"),
            .reaction = constant("type_PromiseReaction__PROMISE_REACTION_TYPE"),
            .capability = constant("type_PromiseCapability__PROMISE_CAPABILITY_TYPE"),
            .request = constant("type_AsyncGeneratorRequest__ASYNC_GENERATOR_REQUEST_TYPE"),
            .closure = constant("type_JSFunction__JS_FUNCTION_TYPE"),
            .async_function = constant("type_JSAsyncFunctionObject__JS_ASYNC_FUNCTION_OBJECT_TYPE"),
            .async_generator = constant("type_JSAsyncGeneratorObject__JS_ASYNC_GENERATOR_OBJECT_TYPE"),
            .await_context = constant("FirstContextType")};
  for (size_t i = 0; i < kCallers.size(); ++i) {
    const auto callee =
        code_of(i < kResumers ? "ResumeGeneratorTrampoline" : "Call_ReceiverIsNullOrUndefined");
    const uint64_t end = end_of_first_call(code_of(kCallers[i]), callee.data());
    is_complete = is_complete && end != 0;
    shapes.call_ends[i] = end - builtins_start;
  }
  return is_complete;
}

}  // namespace

void look_for_awaiters(const Layout* layout, uint64_t builtins_start,
                       const std::function<std::span<const uint8_t>(std::string_view name)>& code_of) {
  forget_old_objects();  // This heap may be where an ended worker's was.
  if (jitscope_wants_awaiters() == 0) {
    is_on = false;
    return;
  }
  static const bool is_known = layout != nullptr && find_shapes(*layout, builtins_start, code_of);
  is_known ? runtimes::prepare_awaiters() : runtimes::refuse_awaiters("this V8 is not one that we know");
  is_on = is_known;
}

void add_awaiters(jitscope_frame& frame, uint64_t offset) {
  if (!is_on) return;
  for (size_t i = 0; i < kCallers.size(); ++i) {
    if (shapes.call_ends[i] != offset) continue;
    PromiseHeap heap(frame);
    runtimes::follow_awaiters(frame, heap, i < kResumers ? heap.resumed_promise() : heap.job_promise());
  }
}

void forget_old_objects() { old_objects.forget(); }

}  // namespace jitscope::v8
