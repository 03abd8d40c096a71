#include "push/curl_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/error.h"

namespace jitscope::push {
namespace {

CurlLibrary load_curl() {
  const auto fail = [] {
    throw Error(
        fmt::format("--push needs libcurl 7.66 or later (Debian: apt-get install libcurl4): {}", dlerror()));
  };
  void* handle = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail();
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr) fail();
  };
  CurlLibrary library{};
  find(library.global_init, "curl_global_init");
  find(library.free, "curl_free");
  find(library.easy_init, "curl_easy_init");
  find(library.easy_setopt, "curl_easy_setopt");
  find(library.easy_perform, "curl_easy_perform");
  find(library.easy_getinfo, "curl_easy_getinfo");
  find(library.easy_strerror, "curl_easy_strerror");
  find(library.easy_cleanup, "curl_easy_cleanup");
  find(library.slist_append, "curl_slist_append");
  find(library.slist_free_all, "curl_slist_free_all");
  find(library.url, "curl_url");
  find(library.url_set, "curl_url_set");
  find(library.url_get, "curl_url_get");
  find(library.url_cleanup, "curl_url_cleanup");
  if (const CURLcode code = library.global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
    throw Error(fmt::format("cannot start libcurl: {}", library.easy_strerror(code)));
  return library;
}

}  // namespace

const CurlLibrary& curl() {
  static const CurlLibrary library = load_curl();
  return library;
}

}  // namespace jitscope::push
