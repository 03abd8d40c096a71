// Portable PDB: ECMA-335 metadata whose first two tables are Document and MethodDebugInformation.

#include <bit>

#include "cil/byte_reader.h"
#include "cil/symbol_file.h"

namespace jitscope::cil {
namespace {

constexpr unsigned kDocumentTable = 0x30;
constexpr size_t kMaxPathSize = 4096;

struct Compressed {
  uint32_t value;
  unsigned bits;

  // The sign is in the lowest bit.
  uint32_t as_signed() const { return (value >> 1) - ((value & 1) << (bits - 1)); }
};

Compressed read_compressed(ByteReader& reader) {
  const uint8_t first = reader.byte();
  if (first < 0x80) return {first, 7};
  const bool is_long = first >= 0xc0;
  uint32_t value = first & (is_long ? 0x1f : 0x3f);
  for (int more = is_long ? 3 : 1; more > 0; --more) value = value << 8 | reader.byte();
  return {value, is_long ? 29U : 14U};
}

std::string_view find_stream(std::string_view bytes, std::string_view wanted) {
  ByteReader root(bytes);
  if (root.take(4) != "BSJB") return {};
  root.take(8);
  root.take(root.fixed(4) + 2);  // A version as text, and flags.
  for (uint64_t left = root.fixed(2); left > 0 && root.ok(); --left) {
    const uint64_t offset = root.fixed(4);
    const uint64_t size = root.fixed(4);
    const std::string_view name = root.rest().substr(0, root.rest().find('\0'));
    if (name == wanted) return ByteReader(bytes, offset).take(size);
    root.take(name.size() / 4 * 4 + 4);
  }
  return {};
}

class PortablePdb final : public SymbolFile {
 public:
  explicit PortablePdb(std::string_view bytes)
      : guid_(find_stream(bytes, "#Pdb").substr(0, 16)), blobs_(find_stream(bytes, "#Blob")) {
    ByteReader tables(find_stream(bytes, "#~"), 6);
    const uint8_t wide_heaps = tables.byte();
    tables.take(1);
    const uint64_t present = tables.fixed(8);
    tables.take(8);
    const uint64_t document_count = tables.fixed(4);
    const uint64_t method_count = tables.fixed(4);
    if (std::countr_zero(present) != kDocumentTable || (present >> kDocumentTable & 2) == 0) return;
    tables.take(uint64_t{4} * (std::popcount(present) - 2));

    blob_index_size_ = (wide_heaps & 4) != 0 ? 4 : 2;
    document_index_size_ = document_count > UINT16_MAX ? 4 : 2;
    document_size_ = 2 * blob_index_size_ + ((wide_heaps & 2) != 0 ? 8 : 4);  // A name, a hash and two GUIDs.
    documents_ = tables.take(document_count * document_size_);
    methods_ = tables.take(method_count * (document_index_size_ + blob_index_size_));
  }

  bool is_valid() const { return guid_.size() == 16 && !methods_.empty(); }
  std::string_view guid() const override { return guid_; }

  std::vector<SourcePoint> points_of(uint32_t method_token) const override {
    const uint32_t index = (method_token & 0xffffff) - 1;
    ByteReader row(methods_, index * (document_index_size_ + blob_index_size_));
    SourcePoint state{.file = static_cast<uint32_t>(row.fixed(document_index_size_))};
    ByteReader records(blob_at(row.fixed(blob_index_size_)));
    read_compressed(records);  // The signature of its locals.
    if (state.file == 0) state.file = read_compressed(records).value;

    std::vector<SourcePoint> points;
    while (!records.done()) {
      const uint32_t step = read_compressed(records).value;
      if (step == 0 && !points.empty()) {
        state.file = read_compressed(records).value;
        continue;
      }
      state.offset += step;
      const uint32_t lines = read_compressed(records).value;
      const bool is_hidden = read_compressed(records).value == 0 && lines == 0;
      if (!is_hidden) {
        const Compressed line = read_compressed(records);
        state.line += state.line == 0 ? line.value : line.as_signed();
        read_compressed(records);  // The column.
      }
      points.push_back({state.offset, state.file, is_hidden ? 0 : state.line});
    }
    return row.ok() && records.ok() ? points : std::vector<SourcePoint>();
  }

  // A name is a separator, and the blobs that it joins.
  std::string file_name(uint32_t file) const override {
    ByteReader parts(blob_at(ByteReader(documents_, (file - 1) * document_size_).fixed(blob_index_size_)));
    const auto separator = static_cast<char>(parts.byte());
    std::string name;
    for (bool is_first = true; !parts.done(); is_first = false) {
      if (!is_first && separator != '\0') name += separator;
      name += blob_at(read_compressed(parts).value);
      if (name.size() > kMaxPathSize) return {};
    }
    return name;
  }

 private:
  std::string_view blob_at(uint64_t offset) const {
    ByteReader reader(blobs_, offset);
    return reader.take(read_compressed(reader).value);
  }

  std::string_view guid_;
  std::string_view blobs_;
  std::string_view documents_;
  std::string_view methods_;
  uint64_t blob_index_size_ = 0;
  uint64_t document_index_size_ = 0;
  uint64_t document_size_ = 0;
};

}  // namespace

std::unique_ptr<SymbolFile> open_portable_pdb(std::string_view bytes) {
  auto file = std::make_unique<PortablePdb>(bytes);
  return file->is_valid() ? std::move(file) : nullptr;
}

}  // namespace jitscope::cil
