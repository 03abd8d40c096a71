// Mono's own symbol files, version 50: a table of offsets, and for each method a line program like DWARF's.

#include <array>

#include "mono/symbols/mdb_file.h"

#include "cil/byte_reader.h"

namespace jitscope::mono {
namespace {

using cil::ByteReader;
using cil::SourcePoint;
using cil::SymbolFile;

constexpr uint64_t kMagic = 0x45e82623fd7fa614;
constexpr uint32_t kVersion = 50;
constexpr uint32_t kHiddenLine = 0xfeefee;

// The fields that we use, in the table after the header.
enum Field {
  kSourceCount = 6,
  kSourceTable = 7,
  kMethodCount = 9,
  kMethodTable = 10,
  kLineBase = 16,
  kLineRange = 17,
  kOpcodeBase = 18,
  kFieldCount
};

enum Opcode : uint8_t {
  kExtended = 0,
  kCopy = 1,
  kAdvanceOffset = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kAddMostOffset = 8
};
enum ExtendedOpcode : uint8_t { kEnd = 1, kToggleHidden = 0x40 };

class MdbFile final : public SymbolFile {
 public:
  explicit MdbFile(std::string_view bytes) : bytes_(bytes) {
    ByteReader header(bytes);
    const bool is_mdb = header.fixed(8) == kMagic && header.fixed(4) == kVersion;
    header.take(4);
    guid_ = header.take(16);
    for (uint32_t& field : fields_) field = header.fixed(4);
    is_valid_ = is_mdb && header.ok() && fields_[kLineRange] != 0;
  }

  bool is_valid() const { return is_valid_; }
  std::string_view guid() const override { return guid_; }

  std::vector<SourcePoint> points_of(uint32_t method_token) const override {
    constexpr uint64_t kEntrySize = 12;  // A token, and the offsets of its data and of its line program.
    for (uint64_t low = 0, high = fields_[kMethodCount]; low < high;) {
      const uint64_t middle = (low + high) / 2;
      ByteReader entry(bytes_, fields_[kMethodTable] + middle * kEntrySize);
      const uint64_t token = entry.fixed(4);
      entry.take(4);
      if (token == method_token) return run(ByteReader(bytes_, entry.fixed(4)));
      if (token < method_token) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return {};
  }

  std::string file_name(uint32_t file) const override {
    constexpr uint64_t kEntrySize = 8;  // An index, and the offset of its name.
    if (file == 0 || file > fields_[kSourceCount]) return {};
    ByteReader name(bytes_, ByteReader(bytes_, fields_[kSourceTable] + (file - 1) * kEntrySize + 4).fixed(4));
    return std::string(name.take(name.leb128()));
  }

 private:
  std::vector<SourcePoint> run(ByteReader program) const {
    std::vector<SourcePoint> points;
    SourcePoint state{0, 1, 1};
    bool is_hidden = false;
    const auto add = [&] {
      points.push_back({state.offset, state.file, is_hidden || state.line == kHiddenLine ? 0 : state.line});
    };
    const uint32_t base = fields_[kOpcodeBase];
    const uint32_t range = fields_[kLineRange];
    while (program.ok()) {
      const uint8_t opcode = program.byte();
      if (opcode == kExtended) {
        const uint8_t extended = ByteReader(program.take(program.byte())).byte();
        if (extended == kEnd) return points;
        if (extended == kToggleHidden) is_hidden = !is_hidden;
      } else if (opcode >= base) {
        state.offset += (opcode - base) / range;
        state.line += fields_[kLineBase] + (opcode - base) % range;
        add();
      } else {
        switch (opcode) {
          case kCopy: add(); break;
          case kAdvanceOffset: state.offset += program.leb128(); break;
          case kAdvanceLine: state.line += program.leb128(); break;
          case kSetFile: state.file = program.leb128(); break;
          case kAddMostOffset: state.offset += (UINT8_MAX - base) / range; break;
          default: return {};
        }
      }
    }
    return {};
  }

  std::string_view bytes_;
  std::string_view guid_;
  std::array<uint32_t, kFieldCount> fields_{};
  bool is_valid_ = false;
};

}  // namespace

std::unique_ptr<SymbolFile> open_mdb(std::string_view bytes) {
  auto file = std::make_unique<MdbFile>(bytes);
  return file->is_valid() ? std::move(file) : nullptr;
}

}  // namespace jitscope::mono
