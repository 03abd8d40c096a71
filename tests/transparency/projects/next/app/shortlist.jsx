'use client';
import { useState } from 'react';

export function Shortlist({ lines }) {
  const [count, setCount] = useState(5);
  return (
    <main>
      <ol>{lines.slice(0, count).map((line) => <li key={line}>{line}</li>)}</ol>
      <button onClick={() => setCount(count + 5)}>More</button>
    </main>
  );
}
