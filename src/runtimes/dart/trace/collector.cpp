#include "dart/trace/collector.h"

#include <algorithm>
#include <bit>
#include <new>

#include "common/trace/heap_tracer.h"
#include "dart/engine/machine_code.h"

namespace jitscope::dart {
namespace {

using Code = VmSymbols::Code;

Collector found_collector;

// A destructor has a longer twin that also frees.
Code shortest(const std::vector<Code>& overloads) {
  return overloads.empty() ? Code() : *std::ranges::min_element(overloads, {}, &Code::size);
}

bool find_constants(const VmSymbols& symbols, Collector& found) {
  const auto offset = [&](uint32_t& result, const char* name) { return symbols.find_offset(name, result); };
  return offset(found.exit_frame, "Thread::top_exit_frame_info") &&
         offset(found.barrier_mask, "Thread::write_barrier_mask") &&
         offset(found.remembered_block, "Thread::store_buffer_block") &&
         offset(found.shared_statics, "Thread::shared_field_table_values") &&
         offset(found.block_size, "StoreBufferBlock::top") &&
         offset(found.block_objects, "StoreBufferBlock::pointers") &&
         offset(found.classes, "IsolateGroup::cached_class_table_table") &&
         offset(found.weak_key, "WeakProperty::key") && offset(found.weak_value, "WeakProperty::value") &&
         offset(found.weak_target, "WeakReference::target") &&
         offset(found.weak_in_finalizer_entry[0], "FinalizerEntry::value") &&
         offset(found.weak_in_finalizer_entry[1], "FinalizerEntry::detach") &&
         offset(found.weak_in_finalizer_entry[2], "FinalizerEntry::finalizer") &&
         symbols.find_class("WeakProperty", found.weak_property_class) &&
         symbols.find_class("WeakReference", found.weak_reference_class) &&
         symbols.find_class("FinalizerEntry", found.finalizer_entry_class) &&
         symbols.find_class("SuspendState", found.suspend_state_class);
}

bool find_functions(const VmSymbols& symbols, Collector& found) {
  const auto find = [&](auto& function, const std::string& name) {
    return dart::bind(function, shortest(symbols.find("dart::" + name)).data());
  };
  std::vector<Code> from_exit_frame = symbols.find("dart::StackFrameIterator::StackFrameIterator");
  std::erase_if(from_exit_frame, [&](Code code) { return !has_operand(code, found.exit_frame); });
  return dart::bind(found.make_frame_iterator, shortest(from_exit_frame).data()) &&
         find(found.make_visitor, "ObjectPointerVisitor::ObjectPointerVisitor") &&
         find(found.visit_object, "UntaggedObject::VisitPointers") &&
         find(found.visit_roots, "IsolateGroup::VisitObjectPointers") &&
         find(found.visit_remembered, "BlockStack<1024>::VisitObjectPointers") &&
         find(found.visit_heap, "Heap::VisitObjects") &&
         find(found.next_frame, "StackFrameIterator::NextFrame") &&
         find(found.class_name, "Class::UserVisibleNameCString") && find(found.heap_of, "Thread::heap") &&
         find(found.set_weak_entry, "Heap::SetWeakEntry") &&
         find(found.list_values, "WeakTable::ReportSurvivingAllocations") &&
         find(found.visit_keys, "WeakTable::Forward") &&
         find(found.stop_others, "SafepointOperationScope::SafepointOperationScope") &&
         find(found.resume_others, "SafepointOperationScope::~SafepointOperationScope") &&
         find(found.enter_safepoint, "Thread::EnterSafepointUsingLock") &&
         find(found.exit_safepoint, "Thread::ExitSafepointUsingLock");
}

// Makes a visitor of the VM's, for a group of zeros, and compares its virtual functions with ours.
bool has_our_visitor(const VmSymbols& symbols, const Collector& found) {
  VmLocal group{};
  VmLocal visitor{};
  found.make_visitor(&visitor, reinterpret_cast<IsolateGroup*>(&group));
  const auto is_method = [&](size_t index, const std::string& name) {
    return reinterpret_cast<const uint8_t* const*>(visitor[0])[index] ==
           symbols.only("dart::ObjectPointerVisitor::" + name).data();
  };
  return is_method(2, "VisitTypedDataViewPointers") && is_method(4, "visit_weak_persistent_handles") &&
         is_method(5, "trace_values_through_fields") && is_method(6, "trace_object_id_rings") &&
         is_method(7, "CanVisitSuspendStatePointers");
}

}  // namespace

PointerVisitor::PointerVisitor(IsolateGroup* group) {
  VmLocal made;
  collector().make_visitor(&made, group);
  group_ = group;
  kind_of_root_ = std::bit_cast<const char*>(made[2]);
  class_table_ = std::bit_cast<void*>(made[3]);
}

void PointerVisitor::visit_range(const Object* first, const Object* last) {
  try {
    if (first <= last) visit({first, last + 1});
  } catch (const std::bad_alloc&) {
    runtimes::end_heap_trace("out of memory");
  }
}

std::string find_collector(const VmSymbols& symbols, std::string_view version) {
  Collector& found = found_collector;
  if (!is_tested_version(version)) return unknown_version(version);
  found.layout = find_heap_layout(symbols);
  const bool is_found = found.layout && find_current_thread(symbols) && find_constants(symbols, found) &&
                        find_functions(symbols, found) && has_our_visitor(symbols, found);
  return is_found ? "" : symbols.failure();
}

const Collector& collector() { return found_collector; }

}  // namespace jitscope::dart
