// One ARKit LiDAR frame to footgauge. Written against Apple's documentation; NOT compiled or run on a device.
// Info.plist needs NSCameraUsageDescription.
import ARKit

enum FootScanError: Error { case noLiDAR, noDepthYet }

func startDepth(on session: ARSession) throws {
    guard ARWorldTrackingConfiguration.supportsFrameSemantics(.sceneDepth) else { throw FootScanError.noLiDAR }
    let configuration = ARWorldTrackingConfiguration()
    configuration.frameSemantics = .sceneDepth
    session.run(configuration)
}

/// Pass `session.currentFrame`, and send the result with `URLSession.shared.data(for:)`.
/// `token` comes from your own server, which keeps the API key.
func measurementRequest(for frame: ARFrame, service: URL, token: String) throws -> URLRequest {
    guard let depth = frame.sceneDepth else { throw FootScanError.noDepthYet }
    let k = frame.camera.intrinsics  // Indexed [column][row]; it describes the colour image.
    let colour = frame.camera.imageResolution
    let pose = frame.camera.transform
    let intrinsics: [String: Any] = [
        "fx": k[0][0], "fy": k[1][1], "cx": k[2][0], "cy": k[2][1],
        "width": Int(colour.width), "height": Int(colour.height),
    ]
    let raw: [String: Any] = [
        "dtype": "float32",
        "width": CVPixelBufferGetWidth(depth.depthMap), "height": CVPixelBufferGetHeight(depth.depthMap),
    ]
    // The world's up in the camera's axes, with ARKit's y up and z backward turned to y down and z forward.
    let up: [Float] = [pose[0].y, -pose[1].y, -pose[2].y]
    let capture: [String: Any] = ["device": "arkit_lidar", "unit": "m", "intrinsics": intrinsics, "raw": raw, "up": up]

    var parts = ["scan": packedRows(of: depth.depthMap, bytesPerPixel: 4)]
    parts["capture"] = try JSONSerialization.data(withJSONObject: capture)
    parts["confidence"] = depth.confidenceMap.map { packedRows(of: $0, bytesPerPixel: 1) }

    let boundary = UUID().uuidString
    var body = Data()
    for (name, content) in parts {
        body.append(Data("--\(boundary)\r\nContent-Disposition: form-data; name=\"\(name)\"\r\n\r\n".utf8))
        body.append(content)
        body.append(Data("\r\n".utf8))
    }
    body.append(Data("--\(boundary)--\r\n".utf8))

    var request = URLRequest(url: service.appendingPathComponent("v1/measurements"))
    request.httpMethod = "POST"
    request.httpBody = body
    request.setValue("multipart/form-data; boundary=\(boundary)", forHTTPHeaderField: "Content-Type")
    request.setValue("Bearer \(token)", forHTTPHeaderField: "Authorization")
    return request
}

/// The pixels in the sensor's own orientation, which the intrinsics share, without the padding after each row.
private func packedRows(of buffer: CVPixelBuffer, bytesPerPixel: Int) -> Data {
    CVPixelBufferLockBaseAddress(buffer, .readOnly)
    defer { CVPixelBufferUnlockBaseAddress(buffer, .readOnly) }
    guard let base = CVPixelBufferGetBaseAddress(buffer) else { return Data() }
    var pixels = Data()
    for row in 0..<CVPixelBufferGetHeight(buffer) {
        let start = base + row * CVPixelBufferGetBytesPerRow(buffer)
        pixels.append(Data(bytes: start, count: CVPixelBufferGetWidth(buffer) * bytesPerPixel))
    }
    return pixels
}
