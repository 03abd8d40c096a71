#pragma once

// Where the JVM keeps what a stack walk reads. All of it comes from the running JVM's own tables.

#include <cstdint>
#include <string>

#include "jvm/engine/vm_structs.h"

namespace jitscope::jvm {

// A member is an offset, except that `size` is the type's size, and `globals` holds addresses.
struct Layout {
  int major = 0;

  struct {
    uint64_t code_heaps, code_start, code_end, interpreter, call_stub_return, heap;
  } globals{};
  struct {
    uint64_t length, data;
  } array{};
  struct {
    uint64_t memory, segment_map, log2_segment_size, low, high, block_size, block_is_used;
  } code_heap{};
  struct {
    uint64_t start, size_field;
  } interpreter{};
  struct {
    uint64_t name, frame_size, code;
  } blob{};
  // Up to Java 22 an nmethod holds its debug information and has pointers to its entries. Later ones have two
  // separate blocks, and offsets.
  struct {
    bool has_separate_data;
    uint64_t method, compile_id, level, stubs, entry, osr_entry, deopt_handler, method_handle_deopt_handler,
        original_pc, pcs, pcs_end, scopes, metadata, mutable_data, immutable_data;
  } nmethod{};
  struct {
    uint64_t size, pc, scope;
  } pc_description{};
  struct {
    uint64_t constant_part, size, constants, flags, has_lines, code_size, name;
  } method{};
  struct {
    uint64_t size, holder, length, source_file;
  } constants{};
  struct {
    uint64_t name, constants;
  } klass{};
  struct {
    uint64_t length, body;
  } symbol{};
  struct {
    uint64_t anchor, pc, sp, fp;
  } thread{};
  uint64_t collection_count = 0;
};

// Set once, before any hook or callback runs.
inline constinit Layout layout;

// Such as "17.0.9". It is empty if the JVM is not HotSpot.
std::string version_of(const VmStructs& structs);

// Fills in `layout`. Returns why this JVM is not supported, or "".
std::string find_layout(VmStructs& structs);

}  // namespace jitscope::jvm
