#include "v8/attach/heap_access.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "v8/engine/heap_walk.h"

namespace jitscope::v8 {

// ExistingCodeLogger. Without a listener of its own, it tells all of the isolate's.
struct ExistingCodeLogger {
  Isolate* isolate = engine().current_isolate();
  void* listener = nullptr;
};

// The virtual functions of V8's ObjectIterator, in its order.
class ObjectIterator {
 public:
  ObjectIterator(const ObjectIterator&) = delete;
  ObjectIterator& operator=(const ObjectIterator&) = delete;
  virtual ~ObjectIterator() = default;
  virtual Tagged next() = 0;
};

namespace {

thread_local bool skips_heap_walks = false;
void (*original_log_code_objects)(void* logger) = nullptr;
void (*original_log_compiled_functions)(void* logger, bool with_positions) = nullptr;

void on_log_code_objects(void* logger) {
  if (!skips_heap_walks) original_log_code_objects(logger);
}

void on_log_compiled_functions(void* logger, bool with_positions) {
  if (!skips_heap_walks) original_log_compiled_functions(logger, with_positions);
}

bool is_in_engine(const void* address) {
  Dl_info found{};
  Dl_info own{};
  return dladdr(address, &found) != 0 &&
         dladdr(reinterpret_cast<void*>(engine().current_isolate), &own) != 0 &&
         found.dli_fbase == own.dli_fbase;
}

// A script holds its NativeModule through a record in which a pointer to a std::shared_ptr comes just before
// the function that destroys it.
void* native_module_of(Object script) {
  static const int foreign_type = debug_constant("type_Foreign__FOREIGN_TYPE").value_or(-2);
  const Object foreign = script.field(offset::kScriptNativeModule).as(foreign_type);
  std::array<void*, 6> record{};
  if (!foreign || !try_read(foreign.word(offset::kForeignAddress), record.data(), sizeof record))
    return nullptr;
  auto* const* destructor = std::find_if(record.begin() + 1, record.end(), is_in_engine);
  void* module = nullptr;
  if (destructor != record.end())
    try_read(reinterpret_cast<uint64_t>(destructor[-1]), &module, sizeof module);
  return module;
}

}  // namespace

struct HeapAccess::Functions {
  bool find();

  HeapWalks walks;
  void (*start_scripts)(Storage*, Isolate*) = nullptr;
  Tagged (*next_script)(Storage*) = nullptr;
  void (*start_spaces)(Storage*, void* heap) = nullptr;
  bool (*has_next_space)(Storage*) = nullptr;
  const void** (*next_space)(Storage*) = nullptr;
  const void** code_space_vtable = nullptr;
  const void** large_code_space_vtable = nullptr;
  std::unique_ptr<ObjectIterator> (*objects_in_pages)(const void** space, void* heap) = nullptr;
  std::unique_ptr<ObjectIterator> (*large_objects)(const void** space, void* heap) = nullptr;
  void (*log_builtins)(Isolate*) = nullptr;
  void (*log_function)(ExistingCodeLogger*, Handle function, Handle code, int tag) = nullptr;
  void (*log_code)(ExistingCodeLogger*, Tagged code) = nullptr;
  void (*log_webassembly)(void* module, Isolate*, Tagged script) = nullptr;
  decltype(original_log_code_objects) log_code_objects = nullptr;
  decltype(original_log_compiled_functions) log_compiled_functions = nullptr;
  void (*collect_positions)(Isolate*, Handle function) = nullptr;
  void (*deoptimize_all)(Isolate*) = nullptr;
};

bool HeapAccess::Functions::find() {
  const std::string v8 = "_ZN2v88internal";
  const std::string logger = v8 + "18ExistingCodeLogger";
  const std::string function_and_code =
      "INS0_18SharedFunctionInfoEEENS2_INS0_12AbstractCodeEEENS0_16LogEventListener7CodeTagE";
  const std::string positions =
      v8 + "18SharedFunctionInfo30EnsureSourcePositionsAvailableEPNS0_7IsolateENS0_";
  const std::string webassembly = v8 + "4wasm12NativeModule12LogWasmCodesEPNS0_7IsolateENS0_";
  SymbolSearch search;
  search.add(start_scripts, {v8 + "6Script8IteratorC1EPNS0_7IsolateE"});
  search.add(next_script, {v8 + "6Script8Iterator4NextEv"});
  search.add(start_spaces, {v8 + "13SpaceIteratorC1EPNS0_4HeapE"});
  search.add(has_next_space, {v8 + "13SpaceIterator7HasNextEv"});
  search.add(next_space, {v8 + "13SpaceIterator4NextEv"});
  search.add(code_space_vtable, {"_ZTVN2v88internal9CodeSpaceE"});
  search.add(large_code_space_vtable, {"_ZTVN2v88internal20CodeLargeObjectSpaceE"});
  search.add(objects_in_pages, {v8 + "14PagedSpaceBase17GetObjectIteratorEPNS0_4HeapE"});
  search.add(large_objects, {v8 + "16LargeObjectSpace17GetObjectIteratorEPNS0_4HeapE"});
  search.add(log_builtins, {v8 + "8Builtins20EmitCodeCreateEventsEPNS0_7IsolateE"});
  search.add(log_function, {logger + "19LogExistingFunctionENS0_6Handle" + function_and_code,
                            logger + "19LogExistingFunctionENS0_12DirectHandle" + function_and_code});
  search.add(log_code, {logger + "13LogCodeObjectENS0_12AbstractCodeE",
                        logger + "13LogCodeObjectENS0_6TaggedINS0_12AbstractCodeEEE"});
  search.add(log_webassembly, {webassembly + "6ScriptE", webassembly + "6TaggedINS0_6ScriptEEE"});
  search.add(log_code_objects, {logger + "14LogCodeObjectsEv"});
  search.add(log_compiled_functions, {logger + "20LogCompiledFunctionsEb"});
  search.add(collect_positions, {positions + "6HandleIS1_EE", positions + "12DirectHandleIS1_EE"});
  search.add(deoptimize_all, {v8 + "11Deoptimizer13DeoptimizeAllEPNS0_7IsolateE"});
  return walks.find(search) && has_global_handles() && search.finish();
}

GlobalHandle hold(Object object) {
  return GlobalHandle(new_global_handle(engine().current_isolate(), object.tagged()));
}

const HeapAccess* HeapAccess::find() {
  static Functions functions;
  static const bool is_complete = functions.find();
  static const HeapAccess access(functions);
  return is_complete ? &access : nullptr;
}

// If this fails, the walks only take their time.
void HeapAccess::patch_engine() const {
  runtimes::Patch::wrap(v8_.log_code_objects, on_log_code_objects, original_log_code_objects);
  runtimes::Patch::wrap(v8_.log_compiled_functions, on_log_compiled_functions,
                        original_log_compiled_functions);
}

void HeapAccess::without_heap_walks(const std::function<void()>& body) {
  skips_heap_walks = true;
  runtimes::guard(body);
  skips_heap_walks = false;
}

std::vector<GlobalHandle> HeapAccess::scripts() const {
  std::vector<GlobalHandle> scripts;
  Storage iterator{};
  v8_.start_scripts(&iterator, engine().current_isolate());
  while (const Object script{v8_.next_script(&iterator)}) scripts.push_back(hold(script));
  return scripts;
}

std::vector<GlobalHandle> HeapAccess::machine_code(const Heap& heap,
                                                   bool (*is_wanted)(const Heap&, Object code)) const {
  constexpr size_t kVtableHeader = 2;
  void* v8_heap = v8_.walks.current_heap();
  const HeapWalk walk(v8_.walks);  // It is never advanced.

  std::vector<GlobalHandle> found;
  Storage spaces{};
  for (v8_.start_spaces(&spaces, v8_heap); v8_.has_next_space(&spaces);) {
    const void** space = v8_.next_space(&spaces);
    const bool is_large = space != nullptr && *space == v8_.large_code_space_vtable + kVtableHeader;
    if (space == nullptr || (!is_large && *space != v8_.code_space_vtable + kVtableHeader)) continue;
    const auto objects = (is_large ? v8_.large_objects : v8_.objects_in_pages)(space, v8_heap);
    while (const Object stream{objects->next()}) {
      const Object code = heap.code_at(stream.address() + heap.layout().stream_start);
      if (code && is_wanted(heap, code)) found.push_back(hold(code));
    }
  }
  return found;
}

void HeapAccess::log_builtins() const { v8_.log_builtins(engine().current_isolate()); }

void HeapAccess::log_function(Object function, Object code) const {
  constexpr int kFunctionTag = 3;
  ExistingCodeLogger logger;
  v8_.log_function(&logger, hold(function).get(), hold(code).get(), kFunctionTag);
}

void HeapAccess::log_other_code(Object code) const {
  ExistingCodeLogger logger;
  v8_.log_code(&logger, code.tagged());
}

void HeapAccess::log_webassembly(Object script) const {
  if (void* module = native_module_of(script))
    v8_.log_webassembly(module, engine().current_isolate(), script.tagged());
}

void HeapAccess::collect_positions(Object function) const {
  v8_.collect_positions(engine().current_isolate(), hold(function).get());
}

void HeapAccess::deoptimize_all() const { v8_.deoptimize_all(engine().current_isolate()); }

}  // namespace jitscope::v8
