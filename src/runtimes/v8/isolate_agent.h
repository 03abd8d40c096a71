#pragma once

// Turns the code and collection events of one isolate, the main one or a worker's, into API calls. It is
// made and destroyed on the isolate's thread.

#include <chrono>
#include <optional>
#include <unordered_map>

#include "common/class_outline.h"
#include "v8/allocations/allocation_sampler.h"
#include "v8/attach/code_listing.h"
#include "v8/code/builtin_code.h"
#include "v8/code/deopt_listener.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {

class IsolateAgent {
 public:
  // For the current isolate, which need not have a context yet. Without a layout it uses the public API
  // alone. After an attach the isolate has an `env` already. With `access` too, existing code is left to
  // list_code().
  explicit IsolateAgent(const Layout* layout, NapiEnv* env = nullptr, const HeapAccess* access = nullptr);
  IsolateAgent(const IsolateAgent&) = delete;
  IsolateAgent& operator=(const IsolateAgent&) = delete;
  ~IsolateAgent();

  Isolate* isolate() const { return isolate_; }

  // Reports more of the existing code, for about this much CPU time or up to `goal`. Returns the stage that
  // comes next.
  CodeListing::Stage list_code(std::chrono::nanoseconds duration, CodeListing::Stage goal);

  // Starts sampling allocations, unless it has. Call before the program's first script, or once the existing
  // code has its names. `env` must outlive this.
  void begin_program(NapiEnv* env);

  // Says that the isolate goes on without us. The destructor does the rest.
  void detach();

  // Says that the isolate is gone, so that the destructor does not touch it.
  void abandon();

 private:
  struct ScriptInfo {
    bool has_source_map = false;
    bool has_lost_map = false;
    std::optional<runtimes::ClassOutline> outline;
  };

  static void on_gc_begin(Isolate* isolate, int type, int flags);
  static void on_gc_end(Isolate* isolate, int type, int flags);
  static void on_code_event(const CodeEvent* event);
  void listen_to_deopts();
  void add_code(const CodeEvent& event);
  void add_function(const CodeEvent& event);
  void check_layout(const CodeEvent& event);
  std::string source_map_url_of(const CodeEvent& event) const;
  ScriptInfo& script_info(const CodeEvent& event, CodeName& name);

  NapiEnv* env_;                                   // Null while Node starts.
  Isolate* isolate_ = engine().current_isolate();  // Null once it is abandoned.
  CodeRange code_range_ = code_range_of(isolate_);
  std::optional<Heap> heap_;
  bool layout_checked_ = false;
  bool has_read_baseline_ = false;
  bool has_read_maglev_ = false;
  bool has_begun_ = false;
  BuiltinCode builtins_;
  std::unique_ptr<CodeListing> listing_;
  std::unique_ptr<DeoptListener> deopts_;
  std::unique_ptr<AllocationSampler> allocations_;
  std::unordered_map<int, ScriptInfo> scripts_;  // A cache, by script id.
};

// Tells the sampler about V8's frames and native functions. Call it once for a recording, before the first
// agent is made. Returns the engine's layout, or warns and returns null.
const Layout* describe_code();

}  // namespace jitscope::v8
