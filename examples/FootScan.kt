// One Camera2 DEPTH16 frame to footgauge, with OkHttp 4. Written against Android's documentation (API 28);
// NOT compiled or run on a device. The app needs the CAMERA and INTERNET permissions.
//
// Open a camera that has REQUEST_AVAILABLE_CAPABILITIES_DEPTH_OUTPUT, and aim it at the surface of
// ImageReader.newInstance(width, height, ImageFormat.DEPTH16, 2), in a size with the sensor's aspect ratio.
import android.hardware.camera2.CameraCharacteristics
import android.media.Image
import okhttp3.MultipartBody
import okhttp3.Request
import okhttp3.RequestBody.Companion.toRequestBody
import org.json.JSONArray
import org.json.JSONObject

/** The caller closes [image] and sends the request. [token] comes from your own server, which keeps the API key. */
fun measurementRequest(image: Image, camera: CameraCharacteristics, service: String, token: String): Request {
    val k = camera.get(CameraCharacteristics.LENS_INTRINSIC_CALIBRATION)
    val sensor = camera.get(CameraCharacteristics.SENSOR_INFO_PRE_CORRECTION_ACTIVE_ARRAY_SIZE)
    if (k == null || sensor == null || k[0] == 0f) error("This phone does not publish its depth camera's calibration")

    // Android puts the centre of the first pixel at (0.5, 0.5); footgauge puts it at (0, 0).
    val intrinsics = JSONObject()
        .put("fx", k[0].toDouble()).put("fy", k[1].toDouble()).put("cx", k[2] - 0.5).put("cy", k[3] - 0.5)
        .put("width", sensor.width()).put("height", sensor.height())
    val plane = image.planes[0]
    val raw = JSONObject()
        .put("dtype", "depth16").put("width", image.width).put("height", image.height)
        .put("row_stride", plane.rowStride)
    val capture = JSONObject().put("device", "android_tof").put("intrinsics", intrinsics).put("raw", raw)
    camera.get(CameraCharacteristics.LENS_DISTORTION)?.let { (k1, k2, k3, p1, p2) ->
        capture.put("distortion", JSONArray(listOf(k1, k2, p1, p2, k3))) // OpenCV's order.
    }

    // Sent as they are: the service separates the 3 confidence bits from the 13 bits of range.
    val pixels = ByteArray(plane.rowStride * image.height)
    plane.buffer.run { get(pixels, 0, minOf(remaining(), pixels.size)) } // The last row may lack its padding.

    val form = MultipartBody.Builder().setType(MultipartBody.FORM)
        .addFormDataPart("scan", "depth.raw", pixels.toRequestBody())
        .addFormDataPart("capture", capture.toString())
        .build()
    return Request.Builder().url("$service/v1/measurements").header("Authorization", "Bearer $token").post(form).build()
}
