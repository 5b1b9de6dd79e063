// The same through JNI, which lends the array and copies nothing.
#include "small.c"

#include <jni.h>

JNIEXPORT jint JNICALL Java_calls_Calls_00024Jni_add(JNIEnv *env, jclass type, jint a, jint b) { return add(a, b); }

JNIEXPORT jint JNICALL Java_calls_Calls_00024Jni_ends(JNIEnv *env, jclass type, jbyteArray array) {
    jsize size = (*env)->GetArrayLength(env, array);
    void *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    int result = ends(bytes, size);
    (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, JNI_ABORT);
    return result;
}
