// The C half of Natives.java.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#define UNUSED __attribute__((unused))

static JavaVM *machine;

static jint registered(UNUSED JNIEnv *env, UNUSED jclass class) { return 42; }

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, UNUSED void *reserved) {
    JNIEnv *env = NULL;
    machine = vm;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10);
    JNINativeMethod method = {"registered", "()I", (void *)registered};
    return JNI(RegisterNatives, JNI(FindClass, "Natives"), &method, 1) == JNI_OK ? JNI_VERSION_10 : JNI_ERR;
}

JNIEXPORT jdouble Java_Natives_mix(UNUSED JNIEnv *env, UNUSED jclass class, jbyte b, jfloat f, jlong j, jchar c,
                                   jdouble d, jshort s, jboolean z, jint i, jfloat g, jlong k, jobject o, jdouble e) {
    return b + 2.0 * f + 3.0 * (double)j + 5 * c + 7 * d + 11 * s + 13 * z + 17 * i + 19.0 * g + 23.0 * (double)k +
           29 * !o + 31 * e;
}

JNIEXPORT jbyte Java_Natives_narrow__I(UNUSED JNIEnv *env, UNUSED jclass class, jint value) { return (jbyte)value; }

JNIEXPORT jstring Java_Natives_narrow__Ljava_lang_String_2(JNIEnv *env, UNUSED jclass class, jstring text) {
    char result[100];
    const char *chars = JNI(GetStringUTFChars, text, NULL);
    snprintf(result, sizeof result, "%s %d %d", chars, JNI(GetStringUTFLength, text), JNI(GetStringLength, text));
    JNI(ReleaseStringUTFChars, text, chars);
    return JNI(NewStringUTF, result);
}

JNIEXPORT jobject Java_Natives_members(JNIEnv *env, jclass class) {
    jobject made =
        JNI(NewObject, class, JNI(GetMethodID, class, "<init>", "(Ljava/lang/String;D)V"), JNI(NewStringUTF, "n"), 1.5);
    jmethodID describe = JNI(GetMethodID, class, "describe", "(BFJZ)Ljava/lang/String;");
    describe = JNI(FromReflectedMethod, JNI(ToReflectedMethod, class, describe, JNI_FALSE));
    jfieldID name = JNI(GetFieldID, class, "name", "Ljava/lang/String;");
    JNI(SetObjectField, made, name, JNI(CallObjectMethod, made, describe, -2, 0.5F, (jlong)1 << 33, JNI_TRUE));
    jvalue args[] = {{.b = 3}, {.f = 4}, {.j = -5}, {.z = JNI_FALSE}};
    JNI(SetObjectField, made, name, JNI(CallNonvirtualObjectMethodA, made, class, describe, args));
    jfieldID weight = JNI(GetFieldID, class, "weight", "D");
    JNI(SetDoubleField, made, weight, JNI(GetDoubleField, made, weight) * 3);
    jfieldID total = JNI(GetStaticFieldID, class, "total", "J");
    JNI(SetStaticLongField, class, total, JNI(GetStaticLongField, class, total) << 32);
    return made;
}

JNIEXPORT void Java_Natives_arrays(JNIEnv *env, UNUSED jclass class, jintArray numbers, jobjectArray objects) {
    jint *elements = JNI(GetIntArrayElements, numbers, NULL);
    elements[0] = 10;
    JNI(ReleaseIntArrayElements, numbers, elements, 0);
    elements = JNI(GetPrimitiveArrayCritical, numbers, NULL);
    elements[1] += elements[0];
    JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    JNI(SetObjectArrayElement, objects, 1, JNI(GetObjectArrayElement, objects, 0));
    jint two[2];
    JNI(GetIntArrayRegion, numbers, 0, 2, two);
    JNI(SetIntArrayRegion, numbers, 2, 2, two);
    JNI(SetIntArrayRegion, numbers, 3, 2, two);
}

JNIEXPORT jobject Java_Natives_references(JNIEnv *env, UNUSED jclass class, jobject kept) {
    jobject global = JNI(NewGlobalRef, kept);
    JNI(PushLocalFrame, 4);
    jweak weak = JNI(NewWeakGlobalRef, JNI(NewByteArray, 10));
    jobject local = JNI(PopLocalFrame, JNI(NewLocalRef, global));
    // More than fit at once, each freed only after the next is made.
    for (int i = 0; i < 1500000; i++) {
        jobject next = JNI(NewLocalRef, local);
        JNI(DeleteLocalRef, local);
        local = next;
    }
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    int is_right = JNI(IsSameObject, weak, NULL) && JNI(IsSameObject, global, kept) &&
                   JNI(GetObjectRefType, weak) == JNIWeakGlobalRefType;
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, weak);
    return is_right ? local : NULL;
}

JNIEXPORT jobject Java_Natives_buffer(JNIEnv *env, UNUSED jclass class) {
    static char bytes[8];
    jobject buffer = JNI(NewDirectByteBuffer, bytes, sizeof bytes);
    ((char *)JNI(GetDirectBufferAddress, buffer))[2] = (char)JNI(GetDirectBufferCapacity, buffer);
    return buffer;
}

JNIEXPORT void Java_Natives_fail(JNIEnv *env, jobject self) {
    JNI(GetFieldID, JNI(GetObjectClass, self), "absent", "I");
    jthrowable first = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jboolean is_right = JNI(IsInstanceOf, first, JNI(FindClass, "java/lang/NoSuchFieldError"));
    JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), is_right ? "no such field" : "?");
}

static void *call_back(void *class) {
    JNIEnv *env = NULL;
    (*machine)->AttachCurrentThread(machine, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_10, "guest", NULL});
    JNI(CallStaticVoidMethod, class, JNI(GetStaticMethodID, class, "print", "(Ljava/lang/String;)V"),
        JNI(NewStringUTF, "called"));
    (*machine)->DetachCurrentThread(machine);
    return NULL;
}

JNIEXPORT void Java_Natives_fromAnotherThread(JNIEnv *env, jclass class) {
    pthread_t thread;
    pthread_create(&thread, NULL, call_back, JNI(NewGlobalRef, class));
    pthread_join(thread, NULL);
}
