// A program that has a JVM of its own.
#include <jni.h>
#include <stdio.h>

int main(void) {
    JavaVM *vm = NULL;
    JNIEnv *env = NULL;
    JavaVMOption option = {"-Danswer=42", NULL};
    JavaVMInitArgs args = {JNI_VERSION_10, 1, &option, JNI_FALSE};
    if (JNI_CreateJavaVM(&vm, (void **)&env, &args) != JNI_OK) {
        return 1;
    }
    jclass system = (*env)->FindClass(env, "java/lang/System");
    jmethodID get = (*env)->GetStaticMethodID(env, system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
    jstring answer = (*env)->CallStaticObjectMethod(env, system, get, (*env)->NewStringUTF(env, "answer"));
    printf("%s %d\n", (*env)->GetStringUTFChars(env, answer, NULL),
           JNI_CreateJavaVM(&(JavaVM *){0}, &(void *){0}, &args));
    return (*vm)->DestroyJavaVM(vm);
}
