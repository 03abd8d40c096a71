// Runs each script that it is given in a context and thread of its own, as any program that links libmozjs
// might. Scripts get Debugger, newGlobal(), print(), gc() and shell(command). profile(on) switches a profiler
// of the host's own, record(probability) starts its own allocation recorder, and recorded() counts what that
// has got. At the end it prints how many collections each context's own callbacks saw.

#include <js/AllocationRecording.h>
#include <js/CompilationAndEvaluation.h>
#include <js/Conversions.h>
#include <js/Debug.h>
#include <js/Initialization.h>
#include <js/ProfilingStack.h>
#include <js/SourceText.h>
#include <jsapi.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr uint32_t kHeapSize = 1U << 30;
const JSClass kGlobalClass = {"global", JSCLASS_GLOBAL_FLAGS, &JS::DefaultGlobalClassOps};

std::atomic<int> slices = 0;
std::atomic<int> minor_collections = 0;
std::atomic<bool> has_failed = false;
thread_local ProfilingStack own_stack;
thread_local int recorded_count = 0;

bool print(JSContext* context, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  const JS::RootedString text(context, JS::ToString(context, arguments.get(0)));
  std::puts(JS_EncodeStringToUTF8(context, text).get());
  arguments.rval().setUndefined();
  return true;
}

bool collect(JSContext* context, unsigned count, JS::Value* values) {
  JS_GC(context);
  JS::CallArgsFromVp(count, values).rval().setUndefined();
  return true;
}

bool profile(JSContext* context, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  const bool is_on = JS::ToBoolean(arguments.get(0));
  if (is_on) js::SetContextProfilingStack(context, &own_stack);
  js::EnableContextProfilingStack(context, is_on);
  if (!is_on) js::SetContextProfilingStack(context, nullptr);
  arguments.rval().setUndefined();
  return true;
}

bool shell(JSContext* context, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  const JS::RootedString command(context, JS::ToString(context, arguments.get(0)));
  arguments.rval().setInt32(std::system(JS_EncodeStringToUTF8(context, command).get()));
  return true;
}

bool record(JSContext* context, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  JS::EnableRecordingAllocations(
      context, [](JS::RecordAllocationInfo&& /*info*/) { ++recorded_count; }, arguments.get(0).toNumber());
  arguments.rval().setUndefined();
  return true;
}

bool recorded(JSContext* /*context*/, unsigned count, JS::Value* values) {
  JS::CallArgsFromVp(count, values).rval().setInt32(std::exchange(recorded_count, 0));
  return true;
}

JSObject* make_global(JSContext* context) {
  return JS_NewGlobalObject(context, &kGlobalClass, nullptr, JS::FireOnNewGlobalHook, JS::RealmOptions());
}

bool new_global(JSContext* context, unsigned count, JS::Value* values) {
  JS::MutableHandleValue result = JS::CallArgsFromVp(count, values).rval();
  result.setObject(*make_global(context));
  return JS_WrapValue(context, result);
}

bool evaluate(JSContext* context, const char* path) {
  const JS::RootedObject global(context, make_global(context));
  const JSAutoRealm realm(context, global);
  JS_DefineDebuggerObject(context, global);
  JS_DefineFunction(context, global, "newGlobal", new_global, 0, 0);
  JS_DefineFunction(context, global, "shell", shell, 1, 0);
  JS_DefineFunction(context, global, "record", record, 1, 0);
  JS_DefineFunction(context, global, "recorded", recorded, 0, 0);
  JS_DefineFunction(context, global, "print", print, 1, 0);
  JS_DefineFunction(context, global, "gc", collect, 0, 0);
  JS_DefineFunction(context, global, "profile", profile, 1, 0);

  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  const std::string text = content.str();
  JS::SourceText<mozilla::Utf8Unit> source;
  JS::CompileOptions options(context);
  options.setFileAndLine(path, 1);
  JS::RootedValue result(context);
  return source.init(context, text.data(), text.size(), JS::SourceOwnership::Borrowed) &&
         JS::Evaluate(context, options, source, &result);
}

void run(JSRuntime* parent, const char* path) {
  JSContext* context = JS_NewContext(kHeapSize, parent);
  JS::SetGCSliceCallback(
      context, [](JSContext* /*context*/, JS::GCProgress progress, const JS::GCDescription& description) {
        if (progress == JS::GC_SLICE_BEGIN && description.reason_ == JS::GCReason::API) ++slices;
      });
  const auto on_nursery = [](auto... /*arguments*/) { ++minor_collections; };
#if MOZJS_MAJOR_VERSION < 128
  JS::SetGCNurseryCollectionCallback(context, on_nursery);
#else
  JS::AddGCNurseryCollectionCallback(context, on_nursery, nullptr);
#endif
  if (!JS::InitSelfHostedCode(context) || !evaluate(context, path)) has_failed = true;
  JS_DestroyContext(context);
}

}  // namespace

int main(int count, char** arguments) {
  if (!JS_Init()) return 1;
  JSContext* first = JS_NewContext(kHeapSize);
  if (!JS::InitSelfHostedCode(first)) return 1;
  std::vector<std::thread> threads;
  for (int i = 1; i < count; ++i) threads.emplace_back(run, JS_GetRuntime(first), arguments[i]);
  for (std::thread& thread : threads) thread.join();
  JS_DestroyContext(first);
  JS_ShutDown();
  std::printf("%d forced, %s minor\n", slices.load(), minor_collections > 0 ? "some" : "no");
  return has_failed ? 1 : 0;
}
