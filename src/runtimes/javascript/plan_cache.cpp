#include "javascript/plan_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "common/mapped_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace jitscope::javascript {
namespace {

constexpr time_t kDay = time_t{24} * 3600;
constexpr time_t kLongestUnused = 30 * kDay;
constexpr size_t kHashSize = 32;

std::string hash_of(const void* data, size_t size, uint64_t seed = 0) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
  std::array<char, kHashSize + 1> text{};
  std::snprintf(text.data(), text.size(), "%016lx%016lx", hash.high64, hash.low64);
  return text.data();
}

// Makes the folder if need be. Returns why it cannot be used, or "".
std::string prepare(std::string& folder) {
  const char* base = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_base = base != nullptr && *base == '/';
  if (!has_base && (home == nullptr || *home != '/')) return "neither HOME nor XDG_CACHE_HOME is set";
  folder = has_base ? base : home + std::string("/.cache");
  for (const char* part : {"", "/jitscope", "/plans"}) mkdir((folder += part).c_str(), 0700);
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0) return folder + ": " + std::strerror(errno);
  const bool is_private =
      S_ISDIR(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & 077) == 0;
  return is_private ? "" : folder + " is not a private folder of this user";
}

time_t age_of(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 ? std::time(nullptr) - status.st_mtime : 0;
}

}  // namespace

PlanCache::PlanCache(std::string_view planner)
    : seed_(XXH3_64bits(planner.data(), planner.size())), problem_(prepare(folder_)) {
  if (problem_.empty()) remove_old_files();
}

// At most once a day.
void PlanCache::remove_old_files() const {
  const std::string stamp = folder_ + "/.swept";
  if (mkdir(stamp.c_str(), 0700) == 0 || age_of(stamp) < kDay ||
      utimensat(AT_FDCWD, stamp.c_str(), nullptr, 0) != 0)
    return;
  DIR* entries = opendir(folder_.c_str());
  if (entries == nullptr) return;
  while (const dirent* entry = readdir(entries)) {
    const std::string path = folder_ + '/' + entry->d_name;
    if (entry->d_name[0] != '.' && age_of(path) > kLongestUnused) unlink(path.c_str());
  }
  closedir(entries);
}

std::string PlanCache::key_of(std::u16string_view source, bool is_module) const {
  return hash_of(source.data(), source.size() * sizeof(char16_t), seed_ + (is_module ? 1 : 0));
}

std::optional<std::string> PlanCache::read(const std::string& key) const {
  if (!problem_.empty()) return std::nullopt;
  const std::string path = folder_ + '/' + key;
  const runtimes::MappedFile file(path);
  if (file.bytes().size() < kHashSize) return std::nullopt;
  std::string plan(file.bytes().substr(kHashSize));
  const std::string checked = key + plan;
  if (!file.bytes().starts_with(hash_of(checked.data(), checked.size()))) return std::nullopt;
  if (age_of(path) > kDay) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return plan;
}

void PlanCache::write(const std::string& key, std::string_view plan) const {
  std::string content = key + std::string(plan);
  content.replace(0, key.size(), hash_of(content.data(), content.size()));
  // Going past `ulimit -f` would kill the program.
  rlimit limit{};
  if (!problem_.empty() || getrlimit(RLIMIT_FSIZE, &limit) != 0 || content.size() > limit.rlim_cur) return;
  std::string temporary = folder_ + "/new-XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool is_whole = ::write(file, content.data(), content.size()) == static_cast<ssize_t>(content.size());
  close(file);
  if (!is_whole || rename(temporary.c_str(), (folder_ + '/' + key).c_str()) != 0) unlink(temporary.c_str());
}

}  // namespace jitscope::javascript
