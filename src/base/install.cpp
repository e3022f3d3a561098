#include "base/install.hpp"

#include <dlfcn.h>
#include <link.h>

#include "coverseek/error.hpp"

/// `find_package(coverseek)` adds a definition to whatever links the installed library.
extern "C" [[gnu::weak]] const char* coverseek_companion_folder();

namespace coverseek {
namespace {

std::filesystem::path own_folder() {
  Dl_info symbol;
  void* found = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, &found, RTLD_DL_LINKMAP);
  const auto* object = static_cast<const link_map*>(found);
  if (object == nullptr || *object->l_name == '\0')  // the program itself has no name there
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return std::filesystem::absolute(object->l_name).parent_path();
}

}  // namespace

std::filesystem::path companion_file(std::string_view name) {
  std::filesystem::path beside = own_folder() / name;
  std::error_code ignored;
  if (coverseek_companion_folder == nullptr || exists(beside, ignored)) return beside;
  return std::filesystem::path(coverseek_companion_folder()) / name;
}

void* load_module(std::string_view name, const char* symbol) {
  void* module = dlopen(companion_file(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = module == nullptr ? nullptr : dlsym(module, symbol);
  if (address == nullptr) throw Error(dlerror());
  return address;
}

}  // namespace coverseek
