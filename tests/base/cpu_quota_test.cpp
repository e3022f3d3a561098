#include "base/cpu_quota.hpp"

#include "support/fixtures.hpp"

namespace coverseek {
namespace {

/// Made-up files of /proc and /sys.
class CpuQuotas : public testing::Test {
 protected:
  void put(const std::string& path, std::string_view text) { write_text(root.path() / path, text); }
  std::size_t cores() { return CpuQuota(root.path()).cores().value_or(0); }

  TemporaryFolder root;
};

constexpr std::string_view v2_mounts =
    "20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
    "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 master:2 - cgroup2 cgroup2 rw,nsdelegate\n";

TEST_F(CpuQuotas, AContainerGetsItsShareRoundedUp) {
  EXPECT_EQ(cores(), 0);
  put("proc/self/mountinfo", v2_mounts);
  put("proc/self/cgroup", "0::/\n");
  const CpuQuota quota(root.path());
  for (const auto& [limit, expected] : {std::pair{"200000 100000\n", 2},
                                        {"250000 100000\n", 3},
                                        {"1000 100000\n", 1},
                                        {"max 100000\n", 0},
                                        {"5 0\n", 0},
                                        {"", 0}}) {
    put("sys/fs/cgroup/cpu.max", limit);
    EXPECT_EQ(quota.cores().value_or(0), expected) << limit;
  }
}

TEST_F(CpuQuotas, TheTightestOfNestedLimitsHolds) {
  put("proc/self/mountinfo", v2_mounts);
  put("proc/self/cgroup", "0::/pods/pod:1/app\n");
  put("sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  put("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "max 100000\n");
  EXPECT_EQ(cores(), 8);
  put("sys/fs/cgroup/pods/pod:1/cpu.max", "150000 50000\n");
  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "400000 100000\n");
  EXPECT_EQ(cores(), 3);
}

TEST_F(CpuQuotas, VersionOneMayMountOnlyTheContainersGroup) {
  put("proc/self/mountinfo",
      "31 30 0:27 /docker/a\\040b /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
      "32 30 0:28 /docker/a\\040b /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
      "33 30 0:28 /docker/a /other ro - cgroup cgroup rw,cpu,cpuacct\n"
      "34 30 0:29 / /cg/unified rw - cgroup2 cgroup2 rw\n");
  put("proc/self/cgroup", "3:cpuset:/docker/a b\n2:cpu,cpuacct:/docker/a b/job\n0::/\n");
  for (const std::string folder : {"cg/cpu,cpuacct", "cg/cpu,cpuacct/job", "other"}) {
    put(folder + "/cpu.cfs_quota_us", "-1\n");
    put(folder + "/cpu.cfs_period_us", "100000\n");
  }
  put("other/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(cores(), 0);
  put("cg/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(cores(), 4);
  put("cg/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(cores(), 2);
}

}  // namespace
}  // namespace coverseek
