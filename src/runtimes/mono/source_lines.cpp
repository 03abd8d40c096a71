#include "mono/source_lines.h"

#include <mono/metadata/image.h>
#include <mono/metadata/metadata.h>

#include <cstring>
#include <map>
#include <mutex>

#include "common/mapped_file.h"
#include "mono/methods.h"
#include "mono/symbols/mdb_file.h"
#include "mono/symbols/sequence_points.h"

namespace jitscope::mono {
namespace {

using runtimes::MappedFile;

struct Symbols {
  std::string bytes;  // A copy, since a build may rewrite the file.
  std::unique_ptr<cil::SymbolFile> file;
};

struct Cache {
  std::mutex mutex;  // Never held while calling Mono.
  std::map<MonoImage*, std::shared_ptr<const Symbols>> by_image;
};

Cache& cache() {
  static auto& instance = *new Cache;  // Mono's threads outlive exit handlers.
  return instance;
}

bool has_positions = false;

// An assembly names its PDB in a CodeView record: this mark, and the GUID.
bool names_pdb(const std::string& assembly, std::string_view guid) {
  const std::string record = "RSDS" + std::string(guid);
  const MappedFile file(assembly);
  return !file.bytes().empty() &&
         memmem(file.bytes().data(), file.bytes().size(), record.data(), record.size()) != nullptr;
}

std::shared_ptr<const Symbols> open_symbols(MonoImage* image) {
  const char* name = mono_image_is_dynamic(image) == 0 ? mono_image_get_filename(image) : nullptr;
  if (name == nullptr) return nullptr;
  const std::string assembly = name;
  std::string unusable;
  for (const bool is_pdb : {true, false}) {
    const std::string path = is_pdb ? assembly.substr(0, assembly.rfind('.')) + ".pdb" : assembly + ".mdb";
    auto symbols = std::make_shared<Symbols>();
    symbols->bytes = MappedFile(path).bytes();
    if (symbols->bytes.empty()) continue;
    symbols->file = is_pdb ? cil::open_portable_pdb(symbols->bytes) : open_mdb(symbols->bytes);
    if (!symbols->file) {
      unusable = path + (is_pdb ? " is not a portable PDB" : " is not a Mono symbol file");
    } else if (const std::string_view guid = symbols->file->guid();
               is_pdb ? names_pdb(assembly, guid)
                      : guid == std::string_view(mono_metadata_guid_heap(image, 1), guid.size())) {
      return symbols;
    } else {
      unusable = path + " is from another build";
    }
  }
  if (!unusable.empty()) jitscope_warn((unusable + ", so its assembly has no lines").c_str());
  return nullptr;
}

std::shared_ptr<const Symbols> symbols_of(MonoImage* image) {
  {
    const std::lock_guard lock(cache().mutex);
    if (const auto known = cache().by_image.find(image); known != cache().by_image.end())
      return known->second;
  }
  auto symbols = open_symbols(image);
  const std::lock_guard lock(cache().mutex);
  return cache().by_image.try_emplace(image, std::move(symbols)).first->second;
}

}  // namespace

void enable_lines_for(const char* version) {
  has_positions = has_known_sequence_points(version);
  if (!has_positions)
    jitscope_warn(
        (std::string("Mono ") + version + " is not a version that we know, so the profile has no hot lines")
            .c_str());
}

MethodLines lines_of(MonoImage* image, uint32_t token, MonoJitInfo* info) {
  const auto symbols = symbols_of(image);
  if (!symbols) return {};
  if (!has_positions || info == nullptr) return cil::lines_in(*symbols->file, token, {});
  return cil::lines_in(*symbols->file, token, sequence_points_of(info, code_of(info)));
}

bool has_symbols(MonoImage* image) { return symbols_of(image) != nullptr; }

void forget_lines_of(MonoImage* image) {
  const std::lock_guard lock(cache().mutex);
  cache().by_image.erase(image);
}

void forget_all_lines() {
  const std::lock_guard lock(cache().mutex);
  cache().by_image.clear();
}

}  // namespace jitscope::mono
