/* A host, and with -DPLUGIN its plugin, whose first calls of hooked functions come at bad moments:
 * while another thread holds the loader's lock, and while dlerror() has a message. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifdef PLUGIN
static void *use_descriptor(void *unused)
{
    close(dup(STDOUT_FILENO));
    return unused;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, use_descriptor, NULL);
    pthread_join(thread, NULL);
}
#else
int main(void)
{
    alarm(20);
    if (!dlopen("./plugin.so", RTLD_NOW) || dlopen("./missing.so", RTLD_NOW))
        return 1;
    dup2(STDOUT_FILENO, STDERR_FILENO);
    const char *message = dlerror();
    return puts(message ? message : "no message") < 0;
}
#endif
