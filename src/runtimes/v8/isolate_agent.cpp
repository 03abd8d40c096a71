#include "v8/isolate_agent.h"

#include <unistd.h>

#include <jitscope/jitscope.hpp>
#include <new>
#include <utility>

#include "base/clock.h"
#include "common/guard.h"
#include "common/heap_trace.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/code/awaiters.h"
#include "v8/code/code_positions.h"
#include "v8/code/script_names.h"
#include "v8/code/symbol_rules.h"
#include "v8/engine/engine_setup.h"
#include "v8/engine/hidden_symbols.h"
#include "v8/trace/heap_trace.h"

namespace jitscope::v8 {
namespace {

constexpr int kEnumerateExistingCode = 1;
constexpr size_t kMaxCachedScripts = 8192;

thread_local IsolateAgent* current_agent = nullptr;

// v8::GCType and v8::GCCallbackFlags.
enum GcType { kScavenge = 1, kMinorMarkSweep = 2, kMarkSweepCompact = 4, kIncrementalMarking = 8 };
enum GcFlag { kForced = 4, kAllAvailableGarbage = 16, kExternalMemory = 32, kLastResort = 128 };
constexpr int kPauses = kScavenge | kMinorMarkSweep | kMarkSweepCompact | kIncrementalMarking;

void begin_pause(int type, int flags) {
  const char* kind = type == kMarkSweepCompact     ? "major"
                     : type == kIncrementalMarking ? "incremental"
                                                   : "minor";
  const char* reason = (flags & kForced) != 0                                ? "forced"
                       : (flags & (kAllAvailableGarbage | kLastResort)) != 0 ? "low memory"
                       : (flags & kExternalMemory) != 0                      ? "external memory"
                                                                             : "automatic";
  jitscope_gc_begin(kind, reason);
}

void announce(const CodeEvent& event, const CodeName& name, const CodePositions* positions = nullptr) {
  jitscope_code code{.struct_size = sizeof code,
                     .start = event.start,
                     .size = event.size,
                     .kind = name.kind,
                     .tier = text(name.tier),
                     .function = {text(name.name), text(name.file), name.line, name.column}};
  if (const auto* shifts = shifts_of(name.file))
    code.function.column = shifts->original_column({name.line, name.column});
  if (positions != nullptr) {
    code.positions = positions->positions().data();
    code.position_count = positions->positions().size();
    code.inlined_calls = positions->inlined_calls().data();
    code.inlined_call_count = positions->inlined_calls().size();
  }
  jitscope_code_added(&code);
}

// Large packages often name a source map beside the script, and do not ship it.
bool may_exist(const std::string& script, const std::string& url) {
  if (url.empty() || url.find_first_of(":/%?#") != std::string::npos) return !url.empty();
  return access((script.substr(0, script.rfind('/') + 1) + url).c_str(), F_OK) == 0;
}

// The scripts that are built into Node and Deno.
bool is_runtimes_own(std::string_view file) { return file.starts_with("node:") || file.starts_with("ext:"); }

void warn_if_stripped() {
  if (!hidden_symbols().bytecode_sizes.empty()) return;
  jitscope_warn(
      "this Node is stripped of its symbols, so baseline code has no lines, Maglev code only approximate "
      "ones, and deopts no reasons");
}

void warn_of_public_api_only(const std::string& reason) {
  jitscope_warn_unrecorded(
      (reason + ", so the profile has no hot lines, inlined functions, class names or deopts").c_str(),
      JITSCOPE_UNRECORDED_DEOPTS);
}

}  // namespace

const Layout* describe_code() {
  std::string reason;
  const Layout* layout = find_layout(reason);
  if (layout == nullptr) {
    warn_of_public_api_only(reason);
    runtimes::refuse_heap_trace(reason);
  }
  if (!install_frame_hook(layout)) {
    jitscope_warn("this V8 does not describe its frames, so interpreted functions count as their callers");
  }
  describe_symbols();
  return layout;
}

IsolateAgent::IsolateAgent(const Layout* layout, NapiEnv* env, const HeapAccess* access) : env_(env) {
  const Engine& v8 = engine();
  current_agent = this;
  if (layout != nullptr) heap_.emplace(*layout);
  const bool lists_code = layout != nullptr && access != nullptr;
  // This walks the whole heap. Node has called it for each isolate that is running already.
  if (heap_ && !lists_code && v8.use_detailed_positions != nullptr) v8.use_detailed_positions(isolate_);
  v8.add_gc_prologue(isolate_, on_gc_begin, kPauses);
  v8.add_gc_epilogue(isolate_, on_gc_end, kPauses);

  const ExistingCode existing;
  v8.set_code_event_handler(isolate_, lists_code ? 0 : kEnumerateExistingCode, on_code_event);
  if (lists_code) access->log_builtins();
  builtins_.finish(isolate_, heap_ ? &heap_->layout() : nullptr);
  if (lists_code) {
    listing_ = std::make_unique<CodeListing>(*access, *layout);
  } else {
    listen_to_deopts();
  }
}

void IsolateAgent::listen_to_deopts() {
  if (heap_ && !deopts_ && DeoptListener::is_supported())
    deopts_ = std::make_unique<DeoptListener>(isolate_, heap_->layout());
}

CodeListing::Stage IsolateAgent::list_code(std::chrono::nanoseconds duration, CodeListing::Stage goal) {
  using Stage = CodeListing::Stage;
  if (!listing_) return Stage::done;
  const ExistingCode existing;
  const auto deadline = now(CLOCK_THREAD_CPUTIME_ID) + duration.count();
  while (heap_ && listing_->stage() < goal && now(CLOCK_THREAD_CPUTIME_ID) < deadline) listing_->step();
  // The listing relies on the layout, so V8 must do it after a failed self-check.
  if (!heap_) engine().set_code_event_handler(isolate_, kEnumerateExistingCode, on_code_event);
  const Stage stage = heap_ ? listing_->stage() : Stage::done;
  if (stage >= Stage::lines) HeapAccess::without_heap_walks([this] { listen_to_deopts(); });
  if (stage == Stage::done) listing_.reset();
  return stage;
}

IsolateAgent::~IsolateAgent() {
  allocations_.reset();
  if (isolate_ != nullptr) engine().set_code_event_handler(isolate_, 0, nullptr);
  current_agent = nullptr;
  // The next worker may get the same addresses. Only builds that we have no layout for share a code range
  // between isolates.
  if (heap_ && isolate_ != nullptr)
    jitscope_code_removed(code_range_.start, code_range_.end - code_range_.start);
}

void IsolateAgent::begin_program(NapiEnv* env) {
  env_ = env;
  if (!std::exchange(has_begun_, true) && !is_heap_traced())
    allocations_ = AllocationSampler::start(env_, heap_.has_value());
}

void IsolateAgent::detach() {
  if (allocations_) allocations_->detach();
  engine().remove_gc_prologue(isolate_, on_gc_begin);
  engine().remove_gc_epilogue(isolate_, on_gc_end);
}

void IsolateAgent::abandon() {
  isolate_ = nullptr;
  [[maybe_unused]] const DeoptListener* leaked = deopts_.release();
  [[maybe_unused]] const AllocationSampler* also_leaked = allocations_.release();
  [[maybe_unused]] const CodeListing* leaked_too = listing_.release();
}

void IsolateAgent::on_gc_begin(Isolate* /*isolate*/, int type, int flags) {
  if (AllocationSampler* sampler = current_agent != nullptr ? current_agent->allocations_.get() : nullptr)
    runtimes::guard(
        [&] { type == kIncrementalMarking ? sampler->before_marking() : sampler->before_collection(); });
  if (type == kMarkSweepCompact) forget_old_objects();
  begin_pause(type, flags);
}

void IsolateAgent::on_gc_end(Isolate* /*isolate*/, int type, int /*flags*/) {
  if (type == kMarkSweepCompact) forget_old_objects();
  jitscope_gc_end();
  if (current_agent != nullptr && current_agent->allocations_ && type != kIncrementalMarking)
    runtimes::guard([&] { current_agent->allocations_->after_collection(type == kMarkSweepCompact); });
}

// Moves arrive on the collector's threads, everything else on the isolate's.
void IsolateAgent::on_code_event(const CodeEvent* event) {
  if (event->type > CodeEvent::Type::removed || jitscope_is_recording() == 0) return;
  if (event->type == CodeEvent::Type::moved) {
    jitscope_code_moved(event->start, event->new_start, event->size);
    return;
  }
  // The isolate is the last field, so finding it there also shows that the event is laid out as we expect.
  IsolateAgent* agent = current_agent;
  if (event->type == CodeEvent::Type::added && agent != nullptr && event->isolate == agent->isolate_) {
    try {
      return agent->add_code(*event);
    } catch (const std::bad_alloc&) {
      jitscope_warn("some code is not named: out of memory");
    }
  }
  jitscope_code_removed(event->start, event->size);
}

void IsolateAgent::add_code(const CodeEvent& event) {
  if (event.function != nullptr && event.code_type != CodeEvent::CodeType::wasm) {
    // A function that has no code of its own is announced at the builtin that stands in for it.
    if (!builtins_.contains(event.start)) add_function(event);
    return;
  }
  const CodeName name = parse_code_name({event.name, event.name_size}, event.code_type, false);
  if (name.is_embedded) builtins_.note(event.start, event.size, name);
  announce(event, name);
}

void IsolateAgent::check_layout(const CodeEvent& event) {
  if (!heap_ || layout_checked_ || event.code_type != CodeEvent::CodeType::bytecode) return;
  layout_checked_ = true;
  if (heap_->matches(event)) return;
  heap_.reset();
  warn_of_public_api_only("this build of V8 failed the self-check of its heap layout");
}

std::string IsolateAgent::source_map_url_of(const CodeEvent& event) const {
  const Engine& v8 = engine();
  // Before there is an environment, only a start-up snapshot has scripts of the program's. V8 lists those
  // inside a handle scope.
  if (env_ == nullptr) return heap_ ? to_utf8(Object(*v8.source_map_url(event.function))) : "";
  NapiScope* scope = nullptr;
  if (v8.open_scope(env_, &scope) != 0) return {};
  std::string url = v8.to_string(env_, v8.source_map_url(event.function));
  v8.close_scope(env_, scope);
  return url;
}

IsolateAgent::ScriptInfo& IsolateAgent::script_info(const CodeEvent& event, CodeName& name) {
  const Engine& v8 = engine();
  if (scripts_.size() >= kMaxCachedScripts || v8.script_id == nullptr) scripts_.clear();
  const auto [entry, is_new] =
      scripts_.try_emplace(v8.script_id != nullptr ? v8.script_id(event.function) : 0);
  if (is_new && !is_runtimes_own(name.file) && v8.source_map_url != nullptr) {
    std::string url = source_map_url_of(event);
    const Script script =
        heap_ ? Script(heap_->layout(), heap_->function(Object(*event.function))) : Script();
    if (url.empty()) url = overlooked_source_map_url(script, name.file);
    if (url.empty() && v8.removed_source_map != nullptr) {
      const std::optional<std::string> removed = v8.removed_source_map(name.file, script.source());
      entry->second.has_lost_map = !removed;
      url = removed.value_or("");
    }
    jitscope_source_map(text(name.file), text(url));
    entry->second.has_source_map = may_exist(name.file, url);
  }
  // Its lines are not those of the file.
  if (entry->second.has_lost_map) name.file += " (transpiled)";
  return entry->second;
}

void IsolateAgent::add_function(const CodeEvent& event) {
  const std::string_view full_name(event.name, event.name_size);
  check_layout(event);
  if (!heap_) {
    CodeName name = parse_code_name(full_name, event.code_type, true);
    script_info(event, name);
    return announce(event, name);
  }

  const auto function = [&] { return heap_->function(Object(*event.function)); };
  CodeName name =
      parse_code_name(full_name, event.code_type, true, to_utf8(Script(heap_->layout(), function()).name()));
  ScriptInfo& info = script_info(event, name);

  const Script script(heap_->layout(), function());
  // Classes and lines in Node's own start-up code are not worth the milliseconds that they would add to every
  // process. Its baseline code comes a little later, and would be the first to need hidden_symbols().
  const bool is_internal = is_runtimes_own(name.file);
  if (!info.outline) info.outline.emplace(is_internal ? FlatString() : script.source());
  if (!is_internal) name_as_written(script, name);
  name.name =
      runtimes::qualify(name.name, info.outline->class_at(script.position_of({name.line, name.column})));
  const bool is_baseline = name.tier == tier::kBaseline;
  if (is_internal && (env_ == nullptr || (is_baseline && !has_read_baseline_))) return announce(event, name);

  CodePositions positions(*heap_, function(), name.line);
  if (!info.has_source_map) positions.drop_own_columns();
  if (event.code_type == CodeEvent::CodeType::bytecode) {
    positions.read_bytecode(heap_->bytecode_at(event.start));
  } else if (is_baseline) {
    if (!std::exchange(has_read_baseline_, true)) warn_if_stripped();
    positions.read_baseline(heap_->code_at(event.start), event.size);
  } else if (name.tier == tier::kMaglev) {
    if (!std::exchange(has_read_maglev_, true)) warn_of_unprepared_maglev();
    positions.read_maglev(heap_->code_at(event.start), event.size);
  } else if (name.tier == tier::kTurbofan) {
    positions.read_optimized(heap_->code_at(event.start), event.size);
  }
  announce(event, name, &positions);
}

}  // namespace jitscope::v8
