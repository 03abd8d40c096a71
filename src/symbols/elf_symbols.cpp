#include "symbols/elf_symbols.h"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <numeric>
#include <set>

#include "base/descriptor.h"
#include "base/error.h"
#include "format/file_stamp.h"
#include "symbols/demangle.h"
#include "symbols/program_files.h"

namespace jitscope::symbols {
namespace {

constexpr const char* kSystemDebugFolder = "/usr/lib/debug";

// libdw reads only whole files.
Descriptor copy_from(const Descriptor& file, uint64_t offset) {
  constexpr size_t kStep = 1U << 30;
  Descriptor copy(memfd_create("jitscope-binary", MFD_CLOEXEC));
  for (auto position = static_cast<off_t>(offset); copy;) {
    const ssize_t size = sendfile(copy.get(), file.get(), &position, kStep);
    if (size == 0) break;
    if (size < 0) return {};
  }
  return copy;
}

std::string build_id_of(const Descriptor& file) {
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  const void* bytes = nullptr;
  const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf.get(), &bytes) : 0;
  return size > 0 ? std::string(static_cast<const char*>(bytes), size) : std::string();
}

std::string system_debug_path(std::string_view build_id) {
  std::string hex;
  for (const char byte : build_id) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return fmt::format("{}/.build-id/{}/{}.debug", kSystemDebugFolder, hex.substr(0, 2), hex.substr(2));
}

// Of several names for one address, `read` reads better than `__GI___libc_read`.
bool is_plainer(const char* left, const char* right) {
  return std::pair(std::strspn(left, "_"), std::strlen(left)) <
         std::pair(std::strspn(right, "_"), std::strlen(right));
}

}  // namespace

int ElfSymbols::find_debug_file(Dwfl_Module* module, void** self, const char* /*name*/, Dwarf_Addr /*base*/,
                                const char* path, const char* link, GElf_Word /*crc*/, char** /*found*/) {
  auto& symbols = *static_cast<ElfSymbols*>(*self);
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = dwfl_module_build_id(module, &bytes, &address);
  // A second call asks for a dwz file, which libdw finds by itself.
  if (std::exchange(symbols.searched_for_debug_file_, true) || size <= 0) return -1;
  const std::string_view build_id(reinterpret_cast<const char*>(bytes), size);

  std::vector<std::string> candidates = {system_debug_path(build_id)};
  if (link != nullptr && path != nullptr) {
    const auto folder = std::filesystem::path(path).parent_path();
    candidates.insert(candidates.begin(), {folder / link, folder / ".debug" / link,
                                           kSystemDebugFolder / folder.relative_path() / link});
  }
  for (const std::string& candidate : candidates) {
    Descriptor file = open_program_file(candidate);
    if (!file || (path != nullptr && candidate == path) || build_id_of(file) != build_id) continue;
    symbols.has_system_debug_file_ = candidate.starts_with(kSystemDebugFolder);
    return file.release();
  }
  return -1;
}

ElfSymbols::ElfSymbols(const Module& module)
    : session_(nullptr, dwfl_end), are_names_mangled_(module.tier.empty()) {
  static constexpr Dwfl_Callbacks kCallbacks = {.find_debuginfo = find_debug_file};
  session_.reset(dwfl_begin(&kCallbacks));
  const std::string& path = module.path;
  Descriptor file = open_program_file(path);
  if (file) fstat(file.get(), &opened_);
  if (file) opened_file_ = Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, 0));
  if (file && module.file_offset != 0) file = copy_from(file, module.file_offset);
  if (!file) throw Error(errno_text());
  const bool is_stamped = format::FileStamp::is_one(module.build_id);
  if (is_stamped ? format::FileStamp(opened_).bytes() != module.build_id
                 : build_id_of(file) != module.build_id)
    throw Error("it is not the build that was recorded");
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), file.get(), 0, true);
  if (module_ == nullptr) throw Error(dwfl_errmsg(-1));
  file.release();
  dwfl_report_end(session_.get(), nullptr, nullptr);
  void** self = nullptr;
  dwfl_module_info(module_, &self, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  *self = this;

  read_sections();
  read_symbols();
  if (!module.symbol_file.empty()) read_symbol_file(module.symbol_file);
  sort_symbols();
  // The distribution's debug files give names only: unpacking libc's lines takes longer than most runs.
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = has_system_debug_file_ ? nullptr : dwfl_module_getdwarf(module_, &bias);
  // libdw would open a dwz file by itself, with our rights.
  const char* dwz_path = nullptr;
  const void* dwz_id = nullptr;
  if (are_program_files_confined() && dwarf != nullptr &&
      dwelf_dwarf_gnu_debugaltlink(dwarf, &dwz_path, &dwz_id) != 0)
    return;
  if (dwarf != nullptr && bias == 0) lines_.emplace(dwarf, are_names_mangled_);
}

bool ElfSymbols::is_overwritten() const {
  struct stat current {};
  return fstat(opened_file_.get(), &current) == 0 &&
         format::FileStamp(current).bytes() != format::FileStamp(opened_).bytes();
}

void ElfSymbols::read_sections() {
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module_, &bias);
  size_t names = 0;
  if (elf == nullptr || elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_EXECINSTR) == 0) continue;
    const char* name = elf_strptr(elf, names, header.sh_name);
    sections_.push_back({header.sh_addr, header.sh_addr + header.sh_size,
                         name != nullptr && std::string_view(name).starts_with(".plt")});
  }
}

void ElfSymbols::read_symbols() {
  // libdw picks the best file: the binary, its debug file or its embedded mini one. Asking it for each
  // symbol is slower than reading that file's table.
  GElf_Sym last{};
  GElf_Addr address = 0;
  const int count = dwfl_module_getsymtab(module_);
  std::set<Elf*> files;
  for (const int index : {1, dwfl_module_getsymtab_first_global(module_) - 1, count - 1}) {
    Elf* file = nullptr;
    if (index > 0 &&
        dwfl_module_getsym_info(module_, index, &last, &address, nullptr, &file, nullptr) != nullptr)
      files.insert(file);
  }
  symbols_.reserve(std::max(count, 0));
  for (Elf* file : files) {
    if (!read_table(file, SHT_SYMTAB)) read_table(file, SHT_DYNSYM);
  }
}

// libelf points into the file, where nothing need be aligned, so headers and symbols are copied.
bool ElfSymbols::read_table(Elf* file, unsigned type) {
  if (gelf_getclass(file) != ELFCLASS64) return false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
    const Elf_Data* table = elf_getdata(section, nullptr);
    const Elf_Data* strings = elf_getdata(elf_getscn(file, header.sh_link), nullptr);
    if (table == nullptr || table->d_type != ELF_T_SYM || strings == nullptr || strings->d_buf == nullptr)
      return false;
    const std::string_view names(static_cast<const char*>(strings->d_buf), strings->d_size);
    if (!names.ends_with('\0')) return false;
    Elf64_Sym symbol{};
    for (size_t at = 0; at + sizeof symbol <= table->d_size; at += sizeof symbol) {
      std::memcpy(&symbol, static_cast<const char*>(table->d_buf) + at, sizeof symbol);
      const int kind = ELF64_ST_TYPE(symbol.st_info);
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_name < names.size() && symbol.st_value <= UINT32_MAX &&
          (kind == STT_FUNC || kind == STT_GNU_IFUNC)) {
        symbols_.push_back({static_cast<uint32_t>(symbol.st_value), static_cast<uint32_t>(symbol.st_size),
                            &names[symbol.st_name]});
      }
    }
    return true;
  }
  return false;
}

void ElfSymbols::read_symbol_file(const std::string& path) {
  struct Entry {
    uint32_t start;
    uint32_t size;
    uint32_t name;
  };
  auto content = read_program_file(path, UINT32_MAX);
  if (!content) throw Error(fmt::format("{}: {}", path, errno_text()));
  symbol_file_ = std::move(*content);
  uint32_t count = 0;
  symbol_file_.copy(reinterpret_cast<char*>(&count), sizeof count);
  const size_t names = sizeof count + count * sizeof(Entry);
  if (names > symbol_file_.size()) throw Error(fmt::format("{} is not a symbol file, or is cut short", path));
  for (size_t position = sizeof count; position < names; position += sizeof(Entry)) {
    Entry entry{};
    std::memcpy(&entry, &symbol_file_[position], sizeof entry);
    if (names + entry.name < symbol_file_.size())
      symbols_.push_back({entry.start, entry.size, &symbol_file_[names + entry.name]});
  }
}

void ElfSymbols::sort_symbols() {
  // A radix sort: a short program would wait for std::sort on the 100,000 symbols of a runtime.
  constexpr unsigned kDigitBits = 11;
  std::vector<Symbol> sorted(symbols_.size());
  for (unsigned shift = 0; shift < 32; shift += kDigitBits) {
    std::array<uint32_t, 1U << kDigitBits> next{};
    for (const Symbol& symbol : symbols_) ++next[(symbol.start >> shift) % next.size()];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Symbol& symbol : symbols_) sorted[next[(symbol.start >> shift) % next.size()]++] = symbol;
    symbols_.swap(sorted);
  }
}

format::NativeSymbol ElfSymbols::look_up(Address address) {
  format::NativeSymbol result{.start = address, .size = 1};
  const auto section = std::find_if(sections_.begin(), sections_.end(), [&](const Section& candidate) {
    return address >= candidate.start && address < candidate.end;
  });
  if (section != sections_.end() && section->is_plt) {
    return {.start = section->start, .size = section->end - section->start, .frames = {{"[plt]"}}};
  }
  if (lines_) result.frames = lines_->frames_at(address);

  const auto next =
      std::upper_bound(symbols_.begin(), symbols_.end(), address,
                       [](Address value, const Symbol& symbol) { return value < symbol.start; });
  if (next == symbols_.begin()) return result;
  Symbol best = next[-1];
  for (auto alias = next - 1; alias != symbols_.begin() && (--alias)->start == best.start;) {
    best = {best.start, std::max(best.size, alias->size),
            is_plainer(alias->name, best.name) ? alias->name : best.name};
  }
  // Assembly often gives its functions no size.
  const bool runs_to_next = best.size == 0 && section != sections_.end() && best.start >= section->start;
  const Address limit = next != symbols_.end() ? next->start : UINT64_MAX;
  const Address end = std::min(limit, runs_to_next ? section->end : Address{best.start} + best.size);
  if (address >= end) return result;

  if (result.frames.empty()) result = {.start = best.start, .size = end - best.start, .frames = {{}}};
  result.frames.front().name = are_names_mangled_ ? demangle(best.name) : best.name;
  return result;
}

}  // namespace jitscope::symbols
