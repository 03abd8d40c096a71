#include "spidermonkey/context.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>
#include <jitscope/jitscope.hpp>
#include <tuple>
#include <utility>

#include "spidermonkey/frames/frame_label.h"

namespace jitscope::spidermonkey {
namespace {

__attribute__((tls_model("initial-exec"))) thread_local std::atomic<Context*> current_context = nullptr;

// For --wall. A thread that finds no room here has only its native frames while it waits.
struct Listing {
  std::atomic<uint32_t> tid;
  std::atomic<const JSContext*> engine;
  std::atomic<const ProfilingStack*> stack;
};

std::array<Listing, 256> listings;

Listing* find_listing(uint32_t tid) {
  for (Listing& listing : listings) {
    if (listing.tid == tid) return &listing;
  }
  return nullptr;
}

void list_stack(const JSContext* engine, const ProfilingStack* stack) {
  const auto tid = static_cast<uint32_t>(gettid());
  Listing* own = find_listing(tid);
  for (size_t i = 0; i < listings.size() && own == nullptr; ++i) {
    if (uint32_t none = 0; listings[i].tid.compare_exchange_strong(none, tid)) own = &listings[i];
  }
  if (own == nullptr) return;
  own->engine = engine;
  own->stack = stack;
  if (stack == nullptr) own->tid = 0;
}

void report_bailout(JSContext* engine, std::string_view details) {
  const auto bailout = parse_bailout(details);
  const char* label = bailout ? JitFrames::innermost_compiled(engine) : nullptr;
  if (label == nullptr) return;
  const FrameLabel function(label, kColumns);
  std::array<char, PATH_MAX> buffer;
  const std::string_view file = runtimes::path_of_url(bailout->file, buffer);
  // Only a line of the function's own file goes through its source map.
  const jitscope_text own = function.function().file;
  const bool is_own = file == std::string_view(own.data, own.size);
  const jitscope_deopt deopt{.struct_size = sizeof deopt,
                             .kind = JITSCOPE_DEOPT_EAGER,
                             .reason = text(bailout->reason),
                             .line = bailout->line,
                             .function = function.function(),
                             .tier = text("ion"),
                             .file = text(is_own ? "" : file)};
  jitscope_code_deoptimized(&deopt);
}

}  // namespace

Context* Context::current() { return current_context.load(std::memory_order_relaxed); }

Context* Context::of(JSContext* engine) {
  Context* context = current();
  return context != nullptr && context->engine_ == engine ? context : nullptr;
}

Context::Listed Context::of_thread(uint32_t tid) {
  const Listing* listing = find_listing(tid);
  return listing != nullptr ? Listed{listing->engine, listing->stack} : Listed();
}

// These calls pass through our own hooks, which leave them alone until the context is current.
void Context::adopt(JSContext* engine, ProfilingStack* stack) {
  auto* context = new Context(engine);
  if (stack != nullptr) context->stack_ = stack;
  LineFinder::start();
  js::SetContextProfilingStack(engine, context->stack_);
  js::EnableContextProfilingStack(engine, true);
  set_markers(engine, on_marker, nullptr);
  context->host.slice = JS::SetGCSliceCallback(engine, on_slice);
  context->host.nursery = add_nursery_callback(engine, on_nursery);
  if (gettid() == getpid()) jitscope_name_thread("main");
  context->snapshots = std::make_unique<HeapSnapshots>(engine);
  context->allocations = Allocations::start(engine);
  if (jitscope_wants_heap_trace(nullptr) == JITSCOPE_OK) context->labels = std::make_unique<LabelCache>();
  list_stack(engine, context->stack_);
  current_context = context;
}

std::unique_ptr<Context> Context::release(JSContext* engine) {
  std::unique_ptr<Context> context(of(engine));
  if (!context) return nullptr;
  current_context = nullptr;
  list_stack(nullptr, nullptr);
  context->allocations.reset();
  context->snapshots.reset();
  set_markers(engine, context->host.events, context->host.intervals);
  JS::SetGCSliceCallback(engine, context->host.slice);
  remove_nursery_callback(engine, on_nursery, context->host.nursery);
  return context;
}

bool Context::on_interrupt(JSContext* engine) {
  HeapSnapshots::serve_own_thread();
  if (const Context* context = of(engine);
      context != nullptr && context->allocations && !runtimes::wanted_sampling())
    context->allocations->stop();
  return true;
}

ProfilingStack* Context::switch_stack(ProfilingStack* stack) {
  if (stack == nullptr) stack = &own_stack_;
  if (stack == stack_) return stack;
  // The engine pops what it has pushed, from whichever stack it has by then.
  stack->stackPointer = 0;
  for (uint32_t i = 0; i < stack_->stackSize(); ++i) {
    stack->pushSpMarkerFrame(nullptr);
    stack->frames[i] = stack_->frames[i];
  }
  std::exchange(stack_, stack)->stackPointer = 0;  // Its destructor insists on that.
  list_stack(engine_, stack);
  return stack;
}

EventMarker Context::switch_markers(EventMarker events, IntervalMarker intervals) {
  host.events = events;
  host.intervals = intervals;
  return on_marker;
}

const JitFrames& Context::jit_frames(const JitFrames::Registers& registers) {
  if (open_pauses_ > 0) return before_pause_;
  sampled_.capture(engine_, registers);
  return sampled_;
}

void Context::begin_pause(const char* kind, JS::GCReason reason) {
  if (open_pauses_ == 0) before_pause_.capture(engine_, {});
  // A major collection starts with a minor one, which is no pause of its own.
  if (open_pauses_++ == 0) jitscope_gc_begin(kind, JS::ExplainGCReason(reason));
}

void Context::end_pause() {
  if (open_pauses_ > 0 && --open_pauses_ == 0) jitscope_gc_end();
}

void Context::on_nursery(JSContext* engine, JS::GCNurseryProgress progress, JS::GCReason reason,
                         auto... data) {
  Context& context = *current();
  if (progress == JS::GCNurseryProgress::GC_NURSERY_COLLECTION_END) context.end_pause();
  if (context.allocations) context.allocations->stop_soon_if_ended();
  if (context.host.nursery != nullptr) context.host.nursery(engine, progress, reason, data...);
  if (progress == JS::GCNurseryProgress::GC_NURSERY_COLLECTION_START) context.begin_pause("minor", reason);
}

void Context::on_slice(JSContext* engine, JS::GCProgress progress, const JS::GCDescription& description) {
  Context& context = *current();
  if (progress == JS::GC_SLICE_END) {
    context.sampled_.forget_lines();
    context.before_pause_.forget_lines();
    context.end_pause();
  }
  if (progress == JS::GC_CYCLE_BEGIN && context.allocations) context.allocations->before_collection();
  if (progress == JS::GC_CYCLE_END && context.allocations) context.allocations->after_collection();
  if (context.host.slice != nullptr) context.host.slice(engine, progress, description);
  if (progress == JS::GC_SLICE_BEGIN) context.begin_pause("major", description.reason_);
}

void Context::on_marker(auto... arguments) {
  const Context* context = current();
  if (context == nullptr) return;  // The collector's helper threads have events too.
  const std::tuple all(arguments...);
  constexpr size_t kEvent = sizeof...(arguments) - 2;
  if (std::strcmp(std::get<kEvent>(all), "Bailout") == 0)
    report_bailout(context->engine_, std::get<kEvent + 1>(all));
  if (context->host.events != nullptr) context->host.events(arguments...);
}

}  // namespace jitscope::spidermonkey
