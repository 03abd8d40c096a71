#include "dotnet/metadata/pe_image.h"

#include <zlib.h>

#include "cil/byte_reader.h"

namespace jitscope::dotnet {
namespace {

using cil::ByteReader;

constexpr size_t kSectionSize = 40;

uint64_t word_at(std::string_view bytes, uint64_t offset) { return ByteReader(bytes, offset).fixed(4); }

}  // namespace

PeImage::PeImage(std::string_view bytes, bool is_flat) : bytes_(bytes), is_flat_(is_flat) {
  ByteReader header(bytes, word_at(bytes, 0x3c));
  if (header.fixed(4) != 0x4550) return;  // "PE".
  header.take(2);
  const uint64_t section_count = header.fixed(2);
  header.take(12);
  const uint64_t optional_size = header.fixed(2);
  header.take(2);
  const std::string_view optional = header.take(optional_size);
  sections_ = header.take(section_count * kSectionSize);
  size_ = word_at(optional, 56);
  const bool is_64_bit = optional.starts_with("\x0b\x02");
  directories_ = ByteReader(optional, is_64_bit ? 112 : 96).rest();
}

std::string_view PeImage::at(uint64_t address, uint64_t size) const {
  for (ByteReader sections(sections_); !sections.done();) {
    const std::string_view section = sections.take(kSectionSize);
    const uint64_t start = word_at(section, 12);
    if (address >= start && address + size <= start + word_at(section, 16))
      return ByteReader(bytes_, is_flat_ ? address - start + word_at(section, 20) : address).take(size);
  }
  return {};
}

// A directory is an address and a size.
std::string_view PeImage::part(std::string_view directories, unsigned index) const {
  return at(word_at(directories, 8 * index), word_at(directories, 8 * index + 4));
}

std::string_view PeImage::metadata() const {
  constexpr unsigned kManagedHeader = 14;
  return part(part(directories_, kManagedHeader), 1);
}

std::string_view PeImage::function_table() const { return part(directories_, 3); }

std::string_view PeImage::debug_record(std::string_view start) const {
  constexpr unsigned kDebugRecords = 6;
  for (ByteReader entries(part(directories_, kDebugRecords)); !entries.done();) {
    const std::string_view entry = entries.take(28);
    const std::string_view record = at(word_at(entry, 20), word_at(entry, 16));
    if (record.starts_with(start)) return record;
  }
  return {};
}

bool PeImage::names_pdb(std::string_view guid) const {
  return !debug_record("RSDS" + std::string(guid)).empty();
}

std::string PeImage::embedded_pdb() const {
  constexpr uint64_t kBestRatio = 1032;  // Of deflate.
  ByteReader record(debug_record("MPDB"), 4);
  const uint64_t size = record.fixed(4);
  if (size == 0 || size > kBestRatio * record.rest().size()) return {};
  std::string pdb(size, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(record.rest().data())),
                  .avail_in = static_cast<uInt>(record.rest().size()),
                  .next_out = reinterpret_cast<Bytef*>(pdb.data()),
                  .avail_out = static_cast<uInt>(size)};
  const bool is_whole =
      inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole ? pdb : std::string();
}

}  // namespace jitscope::dotnet
