#include "dotnet/metadata/pe_image.h"

#include <zlib.h>

#include <algorithm>
#include <ranges>

#include "cil/byte_reader.h"

namespace jitscope::dotnet {
namespace {

using cil::ByteReader;

constexpr size_t kSectionSize = 40;
constexpr unsigned kManagedHeader = 14;
constexpr uint64_t kExceptionClauses = 104;

uint64_t word_at(std::string_view bytes, uint64_t offset) { return ByteReader(bytes, offset).fixed(4); }

}  // namespace

std::string_view rows_from(std::string_view table, size_t row_size, uint64_t word) {
  const auto rows = std::views::iota(size_t{0}, table.size() / row_size);
  const auto first =
      std::ranges::partition_point(rows, [&](size_t row) { return word_at(table, row * row_size) < word; });
  return table.substr((first - rows.begin()) * row_size);
}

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
  methods_with_handlers_ = precompiled_part(kExceptionClauses);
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

std::string_view PeImage::metadata() const { return part(part(directories_, kManagedHeader), 1); }

std::string_view PeImage::function_table() const { return part(directories_, 3); }

// The header of ReadyToRun code is followed by a type and a directory for each part.
std::string_view PeImage::precompiled_part(uint64_t type) const {
  const std::string_view header = part(part(directories_, kManagedHeader), 8);
  for (ByteReader parts(header, 16); !parts.done();) {
    const bool is_wanted = parts.fixed(4) == type;
    if (const std::string_view directory = parts.take(8); is_wanted) return part(directory, 0);
  }
  return {};
}

// A row has the addresses of a method and of its clauses, which end where those of the next row start.
uint64_t PeImage::end_of_handlers(uint64_t address) const {
  const std::string_view rows = rows_from(methods_with_handlers_, 8, address);
  uint64_t end = 0;
  if (word_at(rows, 0) != address || word_at(rows, 12) < word_at(rows, 4)) return end;
  for (ByteReader clauses(at(word_at(rows, 4), word_at(rows, 12) - word_at(rows, 4))); !clauses.done();)
    end = std::max(end, word_at(clauses.take(24), 16));
  return end;
}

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
