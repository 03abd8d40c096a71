#include "mono/source_lines.h"

#include <mono/metadata/image.h>
#include <mono/metadata/metadata.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "common/mapped_file.h"
#include "mono/methods.h"
#include "mono/symbols/sequence_points.h"
#include "mono/symbols/symbol_file.h"

namespace jitscope::mono {
namespace {

using runtimes::MappedFile;

struct Symbols {
  std::string bytes;  // A copy, since a build may rewrite the file.
  std::unique_ptr<SymbolFile> file;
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
    symbols->file = is_pdb ? open_portable_pdb(symbols->bytes) : open_mdb(symbols->bytes);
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
  std::vector<SourcePoint> points = symbols->file->points_of(token);
  std::erase_if(points, [](const SourcePoint& point) { return point.line == 0; });
  if (points.empty()) return {};
  const uint32_t file = points.front().file;
  MethodLines lines{symbols->file->file_name(file), points.front().line};
  if (!has_positions || info == nullptr) return lines;

  for (const SequencePoint& place : sequence_points_of(info, code_of(info))) {
    const auto next = std::partition_point(points.begin(), points.end(), [&](const SourcePoint& point) {
      return int64_t{point.offset} <= place.il_offset;
    });
    const SourcePoint& point = next == points.begin() ? *next : next[-1];
    const uint32_t line = point.file == file ? point.line : 0;
    if (lines.positions.empty() || lines.positions.back().line != line)
      lines.positions.push_back({place.native_offset, line});
  }
  return lines;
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
