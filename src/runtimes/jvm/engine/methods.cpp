#include "jvm/engine/methods.h"

#include <algorithm>
#include <span>

#include "arch/machine.h"
#include "jvm/engine/compressed_stream.h"
#include "jvm/engine/layout.h"

namespace jitscope::jvm {
namespace {

// Copies as much of a Symbol as fits.
std::string_view copy_symbol(const Reader& reader, uint64_t symbol, std::span<char> out) {
  if (symbol == 0) return {};
  const size_t size = std::min<size_t>(reader.at<uint16_t>(symbol + layout.symbol.length), out.size());
  return {out.data(), reader.copy(symbol + layout.symbol.body, out.data(), size) ? size : 0};
}

uint64_t symbol_in(const Reader& reader, uint64_t constants, uint16_t index) {
  if (index == 0 || index >= reader.at<uint32_t>(constants + layout.constants.length)) return 0;
  return reader.at(constants + layout.constants.size + index * kWord);
}

// The table follows the bytecode. Its entries are differences, and need not be in order.
void find_lines(const Reader& reader, Bytecode bytecode, uint64_t index, Site& site) {
  constexpr uint8_t kLongEntry = 0xff;
  CompressedStream table(reader, bytecode.start + bytecode.size);
  uint32_t start = 0;
  uint32_t line = 0;
  uint32_t best_start = 0;
  for (uint32_t left = UINT16_MAX; left > 0; --left) {
    const uint8_t entry = table.byte();
    if (entry == 0) return;
    start += entry == kLongEntry ? table.signed_integer() : entry >> 3;
    line += entry == kLongEntry ? table.signed_integer() : entry & 7;
    if (site.first_line == 0) site.first_line = site.line = line;
    if (index < bytecode.size && start <= index && start >= best_start) {
      best_start = start;
      site.line = line;
    }
  }
}

}  // namespace

Bytecode bytecode_of(const Reader& reader, uint64_t method) {
  const uint64_t fixed = reader.at(method + layout.method.constant_part);
  return {fixed + layout.method.size, reader.at<uint16_t>(fixed + layout.method.code_size)};
}

bool describe_site(const Reader& reader, uint64_t method, uint64_t index, Site& site) {
  if (method == 0 || method % kWord != 0) return false;
  const uint64_t fixed = reader.at(method + layout.method.constant_part);
  const uint64_t constants = reader.at(fixed + layout.method.constants);
  const uint64_t klass = reader.at(constants + layout.constants.holder);
  // A class that has been redefined has other constants than its old methods.
  if (klass == 0 || reader.at(reader.at(klass + layout.klass.constants) + layout.constants.holder) != klass)
    return false;

  constexpr size_t kMaxClassName = 256;
  constexpr size_t kMaxMethodName = 128;
  const std::span<char> text = site.text;
  std::string_view type =
      copy_symbol(reader, reader.at(klass + layout.klass.name), text.first(kMaxClassName));
  type = type.substr(0, type.find("+0x"));  // A hidden class has its address in its name.
  text[type.size()] = '.';
  const std::string_view name =
      copy_symbol(reader, symbol_in(reader, constants, reader.at<uint16_t>(fixed + layout.method.name)),
                  text.subspan(type.size() + 1, kMaxMethodName));
  if (type.empty() || name.empty()) return false;
  site.name_size = type.size() + 1 + name.size();

  const std::span<char> file = text.subspan(site.name_size);
  const size_t folder_size = type.copy(file.data(), std::min(type.rfind('/') + 1, file.size()));
  const std::string_view source = copy_symbol(
      reader, symbol_in(reader, constants, reader.at<uint16_t>(constants + layout.constants.source_file)),
      file.subspan(folder_size));
  site.file_size = source.empty() ? 0 : folder_size + source.size();
  std::replace(text.begin(), text.begin() + type.size(), '/', '.');

  site.first_line = site.line = site.caller_scope = 0;
  if ((reader.at<uint16_t>(fixed + layout.method.flags) & layout.method.has_lines) != 0)
    find_lines(reader, bytecode_of(reader, method), index, site);
  return true;
}

}  // namespace jitscope::jvm
