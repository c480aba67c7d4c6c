/* Runs the `main` of a shared object. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    union {
        void *address;
        int (*function)(void);
    } entry = {plugin ? dlsym(plugin, "main") : NULL};
    if (entry.address) return entry.function();
    puts(dlerror());
    return 1;
}
