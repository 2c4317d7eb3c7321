// Calls the deployed operator. The compiler and the loader find everything through the environment.
#include <acl/acl.h>
#include <aclnn_add_custom.h>

#include <cstdio>

int main() {
    if (aclInit(nullptr) != 0) return 1;
    std::printf("aclnnAddCustom returned %d\n", aclnnAddCustom(nullptr, 0, nullptr, nullptr));
    return aclFinalize();
}
