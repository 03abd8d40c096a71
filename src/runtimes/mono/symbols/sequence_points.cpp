#include "mono/symbols/sequence_points.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/varint.h"
#include "cil/byte_reader.h"
#include "common/safe_read.h"

namespace jitscope::mono {
namespace {

using cil::ByteReader;

constexpr std::array<std::string_view, 2> kKnownVersions = {"6.8.", "6.12."};

// The start of a MonoJitInfo in those.
struct JitInfo {
  std::array<const void*, 2> method_and_next;
  const uint8_t* code_start;
  uint32_t unwind_info;
  uint32_t code_size;
  uint32_t flags;
  const void* gc_info;
  uint64_t sequence_points;
};

// The table's first number is its size, with these bits below.
constexpr uint32_t kHasDebuggerData = 1;
constexpr uint32_t kHoldsItsData = 2;

// Mono leaves a dangling pointer to the table if it compiles a method twice at once. So the table is read
// through the kernel, and used only if it is sound.
std::string copy_from(uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  const iovec local{bytes.data(), size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  ssize_t copied = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
  // A sandbox or an emulator may lack that call.
  if (copied < 0 && runtimes::try_read(address, bytes.data(), size)) copied = std::ssize(bytes);
  bytes.resize(std::max<ssize_t>(copied, 0));
  return bytes;
}

int32_t read_difference(ByteReader& reader) { return static_cast<int32_t>(unzigzag(reader.leb128())); }

std::vector<SequencePoint> decode(std::string_view table, bool has_debugger_data, size_t code_size) {
  std::vector<SequencePoint> points;
  SequencePoint point;
  for (ByteReader reader(table); !reader.done();) {
    point.il_offset = static_cast<int32_t>(static_cast<uint32_t>(point.il_offset) + read_difference(reader));
    const int32_t step = read_difference(reader);
    point.native_offset += step;
    if (has_debugger_data) {
      reader.leb128();
      for (uint32_t successors = reader.leb128(); successors > 0 && reader.ok(); --successors)
        reader.leb128();
    }
    if (!reader.ok() || step < 0 || point.native_offset > code_size) return {};
    points.push_back(point);
  }
  return points;
}

}  // namespace

bool has_known_sequence_points(std::string_view version) {
  return std::any_of(kKnownVersions.begin(), kKnownVersions.end(),
                     [&](std::string_view known) { return version.starts_with(known); });
}

std::vector<SequencePoint> sequence_points_of(const void* jit_info, std::span<const uint8_t> code) {
  constexpr size_t kMaxHeadSize = 4 + sizeof(void*);
  constexpr size_t kMaxBytesPerCodeByte = 32;
  const auto& info = *static_cast<const JitInfo*>(jit_info);
  if (info.code_start != code.data() || info.code_size != code.size() || info.sequence_points == 0) return {};

  const std::string head = copy_from(info.sequence_points, kMaxHeadSize);
  ByteReader reader(head);
  const uint32_t first = reader.leb128();
  const size_t size = first >> 2;
  const uint64_t address = (first & kHoldsItsData) != 0
                               ? info.sequence_points + head.size() - reader.rest().size()
                               : reader.fixed(sizeof(void*));
  if (!reader.ok() || size > code.size() * kMaxBytesPerCodeByte) return {};
  return decode(copy_from(address, size), (first & kHasDebuggerData) != 0, code.size());
}

}  // namespace jitscope::mono
