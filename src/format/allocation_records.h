#pragma once

// The records that describe sampled objects: their allocation, their type, and what each collection did to
// them. docs/format.md is the specification.

#include <bit>

#include "format/records.h"

namespace jitscope::format {

// A probability is stored as the bits of its float, xor those of 1.0, so that 1.0 takes one byte.
constexpr uint32_t pack_probability(double probability) {
  return std::bit_cast<uint32_t>(static_cast<float>(probability)) ^ std::bit_cast<uint32_t>(1.0F);
}

constexpr float unpack_probability(uint32_t bits) {
  return std::bit_cast<float>(bits ^ std::bit_cast<uint32_t>(1.0F));
}

// Allocation sampling starts or stops here.
struct AllocationSampling {
  Nanos time = 0;
  bool is_on = false;
  uint64_t interval = 0;  // If 0, objects are chosen with `probability`.
  uint32_t probability = 0;
  JITSCOPE_FIELDS(time, is_on, interval, probability)
};

// The sampling of malloc starts or stops here.
struct NativeSampling {
  Nanos time = 0;
  bool is_on = false;
  uint64_t interval = 0;
  JITSCOPE_FIELDS(time, is_on, interval)
};

// It holds until the next such record.
struct ResidentSize {
  Nanos time = 0;
  uint64_t bytes = 0;
  JITSCOPE_FIELDS(time, bytes)
};

enum class CoarseType : uint32_t { object = 0, string = 1, script = 2, other = 3 };

struct ObjectType {
  std::string_view class_name;
  std::string_view descriptive_name;
  std::string_view type_name;
  CoarseType coarse = CoarseType::object;
  JITSCOPE_FIELDS(class_name, descriptive_name, type_name, coarse)
};

struct AllocationHead {
  static constexpr uint32_t kInNursery = 1;
  static constexpr uint32_t kSpaceUnknown = 2;
  static constexpr uint32_t kNotFollowed = 4;
  static constexpr uint32_t kNative = 8;  // A block from malloc, and no object of the collector.

  uint64_t id = 0;
  uint32_t probability = 0;
  uint32_t flags = 0;
  uint32_t heap = 0;
  JITSCOPE_FIELDS(id, probability, flags, heap)
};

// Stored through AllocationEncoder.
struct Allocation {
  AllocationHead head;
  std::string_view type;    // An encoded ObjectType.
  Sample site;              // Its weight is the object's size.
  size_t known_frames = 0;  // Not stored: so many outer ones were in an earlier allocation of the stream.
};

// A writer carries one allocation at a time, so each need bring only the frames that differ from the last.
struct RawAllocation {
  static constexpr uint32_t kWriters = 1024;
  AllocationHead head;
  std::string_view type;
  SampleHead site;
  uint32_t writer = 0;
  uint32_t kept_frames = 0;  // The outer ones.
  std::string_view frames;   // As in RawSample.
  JITSCOPE_FIELDS(head, type, site, writer, kept_frames, frames)
};

struct ObjectTyped {
  uint64_t id = 0;
  std::string_view type;
  JITSCOPE_FIELDS(id, type)
};

enum class ObjectEvent : uint32_t {
  freed = 0,
  moved_in_nursery = 1,
  moved_outside_nursery = 2,
  abandoned = 3
};

struct ObjectEvents {
  Nanos time = 0;
  ObjectEvent event = ObjectEvent::freed;
  std::string_view ids;  // Each is an integer: the zigzag of its difference from the one before, or from 0.
  JITSCOPE_FIELDS(time, event, ids)
};

struct MarkingStarted {
  Nanos time = 0;
  uint32_t heap = 0;
  JITSCOPE_FIELDS(time, heap)
};

struct HeapCollected {
  Nanos time = 0;
  uint32_t heap = 0;
  bool is_full = false;
  JITSCOPE_FIELDS(time, heap, is_full)
};

}  // namespace jitscope::format
