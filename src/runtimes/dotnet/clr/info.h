#pragma once

// The functions that we call in ICorProfilerInfo13. A thread that the runtime knows may call most of them
// only inside a callback.

#include <vector>

#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

inline void* info;  // Null until the runtime has loaded the profiler.

struct CodeRange {
  uint64_t start;
  uint64_t size;
};

struct IlRange {
  int32_t il_offset;  // -1 for none, -2 for the prologue, -3 for an epilogue.
  uint32_t start;
  uint32_t end;
};

struct FieldPlace {
  Token field;
  uint32_t offset;
};

struct HeapRange {
  int32_t generation;
  uint64_t start;
  uint64_t size;
  uint64_t reserved;
};

struct Handler {
  int32_t kind;
  uint64_t code;
  uint64_t sp;  // Of the frame that has the handler.
  uint64_t unused;
};

struct EventFilter {
  const char16_t* provider;
  uint64_t keywords;
  uint32_t level;
  const char16_t* arguments;
};

using FunctionMapper = uint64_t (*)(FunctionId function, void* context, Bool* has_hooks);
using ReferenceVisitor = Bool (*)(ObjectId object, const ObjectId* slot, void* context);
using CallHook = void (*)();

// Where a list comes back, the parameters are its capacity, its full length, and its place.
constexpr Slot<11, ClassId, int32_t*, ClassId*, uint32_t*> kGetArrayElement;
constexpr Slot<13, ThreadId*> kGetCurrentThread;
constexpr Slot<15, FunctionId, ClassId*, ModuleId*, Token*> kGetFunction;
constexpr Slot<21, ModuleId, uint32_t, const Guid*, void**> kGetModuleMetadata;
constexpr Slot<40, ClassId, FieldPlace*, uint32_t, uint32_t*, uint32_t*> kGetClassLayout;
constexpr Slot<41, ClassId, ModuleId*, Token*, ClassId*, uint32_t, uint32_t*, ClassId*> kGetClass;
constexpr Slot<46, ObjectId, uint32_t, uint32_t*, int32_t*, uint64_t*> kGetArray;
constexpr Slot<54, uint32_t, uint32_t*, HeapRange*> kGetHeapRanges;
constexpr Slot<56, Handler*> kGetHandler;
constexpr Slot<59, FunctionMapper, void*> kSetFunctionMapper;
constexpr Slot<60, uint32_t*, uint32_t*> kGetStringLayout;
constexpr Slot<61, CallHook, CallHook, CallHook> kSetCallHooks;
constexpr Slot<66, void**> kListModules;
constexpr Slot<70, ModuleId, const char**, uint32_t, uint32_t*, char16_t*, uint64_t*, uint32_t*> kGetModule;
constexpr Slot<80, ObjectId, uint64_t*> kGetObjectSize;
constexpr Slot<82, uint32_t, uint32_t> kSetEventMasks;
constexpr Slot<91, uint64_t, uint32_t, uint32_t*, IlRange*> kGetIlRanges;
constexpr Slot<92, uint64_t, uint32_t, uint32_t*, CodeRange*> kGetCodeRanges;
constexpr Slot<93, ObjectId, ReferenceVisitor, void*> kVisitReferences;
constexpr Slot<95, uint32_t*> kGetLargeObjectSize;
constexpr Slot<101, uint32_t, const EventFilter*, Bool, uint64_t*> kStartSession;
constexpr Slot<103, uint64_t> kStopSession;
constexpr Slot<108, ObjectId, int32_t, const ObjectId**> kCreateHandle;
constexpr Slot<109, const ObjectId*> kDestroyHandle;

// Calls `fill(capacity, &length, items)`, and again if the list did not fit. Empty if that fails.
template <class Item, class Fill>
std::vector<Item> list_of(const Fill& fill) {
  std::vector<Item> items(128);
  uint32_t length = 0;
  bool is_filled = fill(items.size(), &length, items.data());
  // Some functions give the full length only when there is no room at all.
  if (length >= items.size() && fill(0, &length, nullptr)) {
    items.resize(length);
    is_filled = fill(items.size(), &length, items.data());
  }
  items.resize(is_filled && length <= items.size() ? length : 0);
  return items;
}

}  // namespace jitscope::dotnet
