#include "heap_profiler.h"

namespace tiny {
namespace {

constexpr uint64_t kBirthsPerMark = 1000;

const char* type_name(bool is_weak) { return is_weak ? "Weak" : "Object"; }

jitscope_edge edge_to(uint64_t object, uint64_t index, bool is_weak) {
  return {sizeof(jitscope_edge), object, {}, index, is_weak ? 1 : 0};
}

}  // namespace

// Every store is reported as it happens, so the error bound is 0 whatever `request_.every` allows.
HeapProfiler::HeapProfiler()
    : is_tracing_(jitscope_wants_heap_trace(&request_) == JITSCOPE_OK &&
                  jitscope_heap_trace_begin(0) == JITSCOPE_OK) {}

bool HeapProfiler::wants_mark() const {
  return is_tracing_ && request_.verify != 0 && births_ % kBirthsPerMark == 0;
}

uint64_t HeapProfiler::born(uint64_t object, uint64_t size, bool is_weak, const Stack& stack) {
  ++births_;
  uint64_t id = 0;
  if (const double probability = sampler_.sample(size); probability > 0) {
    auto allocation = jitscope::make<jitscope_allocation>();
    allocation.probability = probability;
    allocation.size = size;
    allocation.address = object;
    allocation.type.class_name.utf8 = type_name(is_weak);
    allocation.pc = stack.frame->return_address;
    allocation.sp = reinterpret_cast<uint64_t>(stack.arguments());
    allocation.fp = reinterpret_cast<uint64_t>(stack.frame->caller);
    jitscope_object_allocated(&allocation, &id);
  }
  jitscope_trace_born(object, size, id);
  return id;
}

void HeapProfiler::held(const std::vector<uint64_t>& objects) {
  jitscope_trace_held(objects.data(), objects.size());
}

void HeapProfiler::moved(uint64_t from, uint64_t to, uint64_t id) {
  jitscope_trace_moved(from, to);
  const jitscope_move move{id, to, 0};
  jitscope_objects_moved(&move, 1);
}

void HeapProfiler::freed(uint64_t object, uint64_t id) {
  jitscope_trace_freed(&object, 1);
  jitscope_objects_freed(&id, 1);
}

HeapProfiler::Snapshot::Snapshot(uint64_t root) {
  if (jitscope_snapshot_begin(nullptr, &snapshot_) != JITSCOPE_OK) snapshot_ = nullptr;
  const jitscope_edge edge = edge_to(root, 0, false);
  if (snapshot_ != nullptr && root != 0) jitscope_snapshot_root(snapshot_, "global", &edge);
}

HeapProfiler::Snapshot::~Snapshot() {
  if (snapshot_ != nullptr) jitscope_snapshot_end(snapshot_, nullptr);
}

void HeapProfiler::Snapshot::add(uint64_t object, uint64_t size, bool is_weak,
                                 const std::vector<uint64_t>& fields) {
  if (snapshot_ == nullptr) return;
  const jitscope_node node{sizeof node, object, size, jitscope::text(type_name(is_weak)), {}, 0};
  jitscope_snapshot_node(snapshot_, &node);
  for (size_t index = 0; index < fields.size(); ++index) {
    const jitscope_edge edge = edge_to(fields[index], index, is_weak);
    if (edge.to != 0) jitscope_snapshot_edge(snapshot_, &edge);
  }
  if (is_weak && fields[0] != 0 && fields[1] != 0)
    jitscope_snapshot_ephemeron(snapshot_, fields[0], fields[1]);
}

}  // namespace tiny
