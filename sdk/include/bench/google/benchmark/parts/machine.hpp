#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace benchmark {

struct CPUInfo {
  struct CacheInfo {
    std::string type;
    int level;
    int size;
    int num_sharing;  ///< Always 0, which stands for unknown.
  };
  enum Scaling { UNKNOWN, ENABLED, DISABLED };

  int num_cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  double cycles_per_second = 0;  ///< 0 where the kernel does not tell.
  Scaling scaling = UNKNOWN;
  std::vector<CacheInfo> caches;
  std::vector<double> load_avg = std::vector<double>(3);

  static const CPUInfo& Get() {
    static const CPUInfo info;
    return info;
  }

 private:
  CPUInfo() {
    const auto add = [this](const char* type, int level, int name) {
      if (const long size = sysconf(name); size > 0) caches.push_back({type, level, static_cast<int>(size), 0});
    };
    if (getloadavg(load_avg.data(), static_cast<int>(load_avg.size())) < 0) load_avg.clear();
    add("Data", 1, _SC_LEVEL1_DCACHE_SIZE);
    add("Instruction", 1, _SC_LEVEL1_ICACHE_SIZE);
    add("Unified", 2, _SC_LEVEL2_CACHE_SIZE);
    add("Unified", 3, _SC_LEVEL3_CACHE_SIZE);

    std::FILE* file = std::fopen("/proc/cpuinfo", "re");
    if (file == nullptr) return;
    char line[256];
    long megahertz = 0;
    while (std::fgets(line, sizeof line, file) != nullptr && std::sscanf(line, "cpu MHz : %ld", &megahertz) != 1) {
    }
    std::fclose(file);
    cycles_per_second = 1e6 * static_cast<double>(megahertz);
  }
};

struct SystemInfo {
  enum class ASLR { UNKNOWN, ENABLED, DISABLED };

  std::string name;
  ASLR ASLRStatus = ASLR::UNKNOWN;

  static const SystemInfo& Get() {
    static const SystemInfo info;
    return info;
  }

 private:
  SystemInfo() {
    char host_name[256] = "";
    if (gethostname(host_name, sizeof host_name - 1) == 0) name = host_name;
  }
};

}  // namespace benchmark
